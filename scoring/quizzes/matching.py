"""Matches a quiz question to a unit, and within it to a slide and a topic."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lector.scoring.arrays import Floats, Ints
from lector.scoring.matrix import Matrix
from lector.scoring.quizzes.match import Match
from lector.scoring.quizzes.word_index import WordIndex
from lector.scoring.slides import Deck, Slide
from lector.scoring.topics.cache import Cache, NoCache
from lector.scoring.topics.encoding import Encoder, softmax
from lector.scoring.topics.normalize import topic_key
from lector.scoring.topics.tagging import tag_decks

_REACH = 2.0
"""A neighbour's part in a slide's score falls by the factor e with every so many pages between them."""
_SHARPNESS = 1.5
_NAMED = 5


class _Least(NamedTuple):
    """What a sure match needs: its unit's share among all units, and its slide's score."""

    share: float
    score: float


_WITH_ENCODER, _BY_WORDS = _Least(0.25, 0.55), _Least(0.5, 0.06)


def match_questions(
    decks: Sequence[Deck],
    matrix: Matrix,
    questions: Sequence[Slide],
    encoder: Encoder | None,
    *,
    language: str | None = None,
    cache: Cache = NoCache(),
) -> list[Match | None]:
    """Match questions, given with their names as titles. None means that nothing fits.

    Without an encoder, only the words that a question shares with a slide count.
    """
    slides = tag_decks(decks, language, cache)
    usual = next((code for code, _ in Counter(one.language for one in slides).most_common(1)), None)
    # The cache would keep a question's text beyond its retention.
    asked = tag_decks([Deck("", (question,)) for question in questions], usual, NoCache())
    course, least = _Course(decks, matrix), _WITH_ENCODER if encoder else _BY_WORDS
    rows = zip(questions, WordIndex(slides, encoder).scores(asked), strict=True)
    return [course.match(question, scores, least) if scores.any() else None for question, scores in rows]


class _Course:
    """Says to which deck and unit each slide belongs, with the slides of all decks in one row."""

    def __init__(self, decks: Sequence[Deck], matrix: Matrix) -> None:
        sizes = [len(deck.slides) for deck in decks]
        lengths = [len(unit.pages) for cut in matrix.units for unit in cut]
        self._decks: Ints = np.repeat(np.arange(len(sizes)), sizes)
        self._units: Ints = np.repeat(np.arange(len(lengths)), lengths)
        self._pages = [page for size in sizes for page in range(1, size + 1)]
        self._weights = [weights for deck in matrix.weights for weights in deck]
        self._topics = matrix.topics

    def match(self, question: Slide, scores: Floats, least: _Least) -> Match:
        # A subject runs over several slides, so neighbours support each other.
        both = scores + np.hstack([_nearby(scores[self._decks == n]) for n in np.unique(self._decks)])
        shares = softmax(_SHARPNESS * both / max(both.std(), 1e-9))
        by_unit = np.bincount(self._units, shares)
        slides = np.flatnonzero(self._units == by_unit.argmax())
        best = slides[scores[slides].argmax()]
        sure = bool(by_unit.max() >= least.share and scores[best] >= least.score)
        return Match(int(self._decks[best]), self._pages[best], self._topic(question, slides, shares), sure)

    def _topic(self, question: Slide, slides: Ints, shares: Floats) -> int | None:
        """Choose the topic that the likeliest of these slides teach, preferring one that is named."""
        said, totals = topic_key(f"{question.title} {question.body}"), Counter[int]()
        for slide in slides:
            for topic, weight in self._weights[slide]:
                totals[topic] += shares[slide] * weight * (_NAMED if self._topics[topic].key in said else 1)
        return next((topic for topic, _ in totals.most_common(1)), None)


def _nearby(scores: Floats) -> Floats:
    """Return the weighted mean of the scores around each of one deck's pages."""
    pages = np.arange(len(scores))
    nearness = np.exp(-abs(pages[:, None] - pages) / _REACH)
    return np.asarray(scores @ (nearness / nearness.sum(axis=0)))
