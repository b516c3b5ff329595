"""Finds prerequisites among a course's topics, taking each deck as a lecture."""

from collections.abc import Sequence

import numpy as np

from lector.scoring.arrays import Floats
from lector.scoring.matrix import Matrix
from lector.scoring.prerequisites.generality import likeness, relatedness
from lector.scoring.prerequisites.graph import Graph, Prerequisite, precedence, prune
from lector.scoring.prerequisites.methods import DEFAULT, METHODS, check_method
from lector.scoring.slides import Deck
from lector.scoring.upcoming.occurrences import find_occurrences

_WINDOW_SLIDES = 2
_TAUGHT_WEIGHT = 0.5
_MENTION_WEIGHT = 0.125
_ALIKE = 0.3


def find_prerequisites(
    decks: Sequence[Deck], matrix: Matrix, *, method: str = DEFAULT, top: int = 30, per_topic: int = 2
) -> list[Prerequisite]:
    """Return a graph without cycles among the `top` best topics, by phrase, best edge first.

    It is empty if no two topics are related. Raises UsageError for an unknown method.
    """
    check_method(method)
    phrases = tuple(topic.phrase for topic in matrix.topics[:top])
    weights = _weights(matrix, len(phrases))
    if len(phrases) < 2 or not any(matrix.weights):
        return []
    present = _presence(decks, matrix, weights)
    graph = Graph(phrases, _cooccurrences(present), phrases)
    scores = _by_order(graph, weights, present) if method == DEFAULT else METHODS[method](graph)
    taught = np.vstack(present).any(axis=0)
    linked = ((graph.counts > 0) | (likeness(phrases) > _ALIKE)) & np.outer(taught, taught)
    return prune(phrases, scores * linked, per_topic)


def _weights(matrix: Matrix, count: int) -> list[Floats]:
    """Return each deck's weights as slides x the `count` best topics."""
    tables = [np.zeros((len(deck), len(matrix.topics))) for deck in matrix.weights]
    for table, deck in zip(tables, matrix.weights, strict=True):
        for page, slide in enumerate(deck):
            for topic, weight in slide:
                table[page, topic] = weight
    return [table[:, :count] for table in tables]


def _presence(decks: Sequence[Deck], matrix: Matrix, weights: Sequence[Floats]) -> list[Floats]:
    """Mark where a topic is written or has weight: later lectures use topics that no slide is about."""
    written = find_occurrences(decks, matrix.topics[: weights[0].shape[1]]).slide_counts()
    return [np.sign(table + counts) for table, counts in zip(weights, written, strict=True)]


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


def _by_order(graph: Graph, weights: Sequence[Floats], present: Sequence[Floats]) -> Floats:
    """Score pairs by teaching order: the earlier lecture, then the earlier and more widely used topic."""
    related = relatedness(graph)
    # As a cosine, or the course's commonest topic would be every topic's prerequisite.
    totals = np.sqrt(related.sum(axis=1))
    lecture, position = _introductions(weights, present)
    spread = np.mean([deck.any(axis=0) for deck in present], axis=0)
    basic = 2 * (spread - position) - 4 * lecture
    return np.asarray(related / np.outer(totals, totals) * precedence(basic))


def _introductions(weights: Sequence[Floats], present: Sequence[Floats]) -> tuple[Floats, Floats]:
    """Return the lecture that introduces each topic, and the place in it from 0 to 1.

    A topic is introduced by half a slide's weight or four slides that mention it: a preview is not enough.
    """
    slides = np.maximum(np.vstack(weights), np.vstack(present) * _MENTION_WEIGHT)
    enough = np.minimum(slides.sum(axis=0) / 2, _TAUGHT_WEIGHT)
    first = (slides.cumsum(axis=0) >= enough).argmax(axis=0)
    places = np.array([(n, page / len(deck)) for n, deck in enumerate(weights) for page in range(len(deck))])
    return places[first, 0], places[first, 1]
