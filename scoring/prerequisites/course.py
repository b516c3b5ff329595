"""Finds prerequisites among a course's topics: a topic builds on the earlier ones that it names or uses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lector.scoring.arrays import Bools, Floats, Ints
from lector.scoring.matrix import Matrix, Topic
from lector.scoring.prerequisites.generality import relatedness
from lector.scoring.prerequisites.graph import Graph, Prerequisite, prune
from lector.scoring.prerequisites.methods import DEFAULT, METHODS, check_method
from lector.scoring.slides import Deck
from lector.scoring.topics.matcher import TopicFinder
from lector.scoring.upcoming.occurrences import find_occurrences

_WINDOW_SLIDES = 2
_TAUGHT_WEIGHT = 0.5
_MENTION_WEIGHT = 0.125
_MOSTLY, _SELDOM = 0.5, 0.15
# What is written beside a topic of a single slide is mostly chance.
_LEAST_WEIGHT = 1.5
# A word on this share of a course's slides, such as "data", is nobody's prerequisite.
_EVERYWHERE, _FEW_SLIDES = 0.4, 10


@dataclass(frozen=True, slots=True, eq=False)
class TopicPairs:
    """The pairs of a course's best topics, by `[topic, prerequisite]`: their scores, and their kinds.

    A pair scores 0 unless the prerequisite is introduced first.
    """

    phrases: tuple[str, ...]
    scores: Floats
    named: Bools
    """The topic's name contains the prerequisite's."""
    used: Bools
    """The prerequisite is written on most of the topic's slides, and seldom the other way round."""


def find_prerequisites(
    decks: Sequence[Deck], matrix: Matrix, *, method: str = DEFAULT, top: int = 30, per_topic: int = 2
) -> list[Prerequisite]:
    """Return a graph without cycles among the `top` best topics, by phrase, best edge first.

    It is empty if no topic names or uses an earlier one. Raises UsageError for an unknown method.
    """
    check_method(method)
    if len(matrix.topics[:top]) < 2 or not any(matrix.weights):
        return []
    pairs = topic_pairs(decks, matrix, method, top)
    return prune(pairs.phrases, pairs.scores * (pairs.named | pairs.used), per_topic)


def topic_pairs(decks: Sequence[Deck], matrix: Matrix, method: str, top: int) -> TopicPairs:
    topics = matrix.topics[:top]
    phrases, weights = tuple(topic.phrase for topic in topics), _weights(matrix, len(topics))
    written = [np.sign(counts) for counts in find_occurrences(decks, topics).slide_counts()]
    # Later lectures use topics that no slide is about.
    present = [np.sign(table + counts) for table, counts in zip(weights, written, strict=True)]
    graph = Graph(phrases, _cooccurrences(present), phrases)
    when = _introductions(weights, present)
    scores = _closeness(graph) if method == DEFAULT else METHODS[method](graph)
    about, says = np.vstack(weights), np.vstack(written)
    use = about.T @ says / np.maximum(about.sum(axis=0), 1e-9)[:, None]
    specific = says.sum(axis=0) < max(_EVERYWHERE * len(says), _FEW_SLIDES)
    taught = np.vstack(present).any(axis=0)
    possible = np.outer(taught, taught & specific)
    used = (use >= _MOSTLY) & (use.T < _SELDOM) & (about.sum(axis=0).round(6) >= _LEAST_WEIGHT)[:, None]
    return TopicPairs(
        phrases, scores * np.greater.outer(when, when), possible & _names_contain(topics), possible & used
    )


def _names_contain(topics: Sequence[Topic]) -> Bools:
    finder, found = TopicFinder(topics), np.zeros((len(topics),) * 2, dtype=bool)
    for row, topic in zip(found, topics, strict=True):
        row[[mention.topic for mention in finder.find(topic.phrase, nested=True)]] = True
    return found


def _weights(matrix: Matrix, count: int) -> list[Floats]:
    """Return each deck's weights as slides x the `count` best topics."""
    tables = [np.zeros((len(deck), len(matrix.topics))) for deck in matrix.weights]
    for table, deck in zip(tables, matrix.weights, strict=True):
        for page, slide in enumerate(deck):
            for topic, weight in slide:
                table[page, topic] = weight
    return [table[:, :count] for table in tables]


def _cooccurrences(present: Sequence[Floats]) -> Floats:
    """Count the topics that meet on nearby slides of a deck. More distant slides count less."""
    counts = np.zeros((present[0].shape[1],) * 2)
    for deck in present:
        # An agenda lists many topics and says little about any two.
        slides = deck / np.sqrt(np.maximum(deck.sum(axis=1, keepdims=True), 1))
        for gap in range(_WINDOW_SLIDES + 1):
            counts += slides[gap:].T @ slides[: max(len(slides) - gap, 0)] / (2 + 2 * gap)
    np.fill_diagonal(counts, 0)
    return counts + counts.T


def _closeness(graph: Graph) -> Floats:
    """Return relatedness as a cosine, so that the commonest topic does not come first everywhere."""
    related = relatedness(graph)
    totals = np.sqrt(related.sum(axis=1))
    return np.asarray(related / np.outer(totals, totals))


def _introductions(weights: Sequence[Floats], present: Sequence[Floats]) -> Ints:
    """Return the slide that introduces each topic, counted through all decks.

    A topic is introduced by half a slide's weight or four slides that mention it: a preview is not enough.
    """
    slides = np.maximum(np.vstack(weights), np.vstack(present) * _MENTION_WEIGHT)
    enough = np.minimum(slides.sum(axis=0) / 2, _TAUGHT_WEIGHT)
    return np.asarray((slides.cumsum(axis=0) >= enough).argmax(axis=0))
