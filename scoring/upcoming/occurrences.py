"""Finds where a course's topics are written, lecture by lecture."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from lector.scoring.arrays import Floats
from lector.scoring.matrix import Topic
from lector.scoring.slides import Deck
from lector.scoring.topics.matcher import TopicFinder

LineTopics = tuple[int, ...]
"""The topics written in one line, as indices, repeats included."""

SlideLines = tuple[LineTopics, ...]
"""A slide's title, then each line of its body."""


@dataclass(frozen=True, slots=True)
class TopicOccurrences:
    """The mentions of `topics` in a course, with each slide's in `lectures[n][page - 1]`."""

    topics: tuple[Topic, ...]
    lectures: tuple[tuple[SlideLines, ...], ...]

    def slide_counts(self) -> list[Floats]:
        """Count each lecture's mentions, as slides x topics."""
        tables: list[Floats] = [np.zeros((len(lecture), len(self.topics))) for lecture in self.lectures]
        for table, lecture in zip(tables, self.lectures, strict=True):
            for page, lines in enumerate(lecture):
                np.add.at(table[page], [topic for line in lines for topic in line], 1)
        return tables

    def counts(self) -> Floats:
        """Count mentions, as lectures x topics."""
        return np.array([table.sum(axis=0) for table in self.slide_counts()])


def find_occurrences(decks: Sequence[Deck], topics: Sequence[Topic]) -> TopicOccurrences:
    """Find the topics in any of their spellings, inside longer topics too."""
    finder = TopicFinder(topics)

    @cache
    def topics_in(line: str) -> LineTopics:
        return tuple(mention.topic for mention in finder.find(line, nested=True))

    lectures = tuple(
        tuple(tuple(map(topics_in, (slide.title, *slide.body.splitlines()))) for slide in deck.slides)
        for deck in decks
    )
    return TopicOccurrences(tuple(topics), lectures)
