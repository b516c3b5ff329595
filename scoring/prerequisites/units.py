"""Finds prerequisites between a course's units: a unit builds on those that taught the topics it uses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lector.scoring.arrays import Floats
from lector.scoring.matrix import Matrix
from lector.scoring.slides import Deck
from lector.scoring.units.teaching import teaching_pages
from lector.scoring.upcoming.occurrences import find_occurrences

WITHIN_DECK, ACROSS_DECKS = 1.5, 4.0
"""The least evidence for an edge. Weaker edges are right less than three times in four."""
_PER_UNIT = 2
_MOST_TOPICS = 3
_PASSING_WEIGHT = 0.5
_USUAL_SLIDES = 8


@dataclass(frozen=True, slots=True, order=True)
class UnitRef:
    """A pointer to a unit. `deck` is the deck's index in the course."""

    deck: int
    first_page: int
    last_page: int
    name: str


@dataclass(frozen=True, slots=True)
class UnitEdge:
    """An edge: `unit` builds on the earlier `prerequisite`, which teaches `topics` that it uses.

    The score is the amount of evidence. It is not a probability.
    """

    prerequisite: UnitRef
    unit: UnitRef
    topics: tuple[str, ...]
    score: float


def find_unit_prerequisites(
    decks: Sequence[Deck],
    matrix: Matrix,
    within_deck: float = WITHIN_DECK,
    across_decks: float = ACROSS_DECKS,
) -> list[UnitEdge]:
    """Return each unit's two best edges, in the order of the course. One from another deck is preferred."""
    taught = list(teaching_units(decks, matrix))
    if not taught or not matrix.topics:
        return []
    units = [unit for unit, _ in taught]
    introduces, uses = _introductions_and_uses(taught, decks, matrix)
    edges = []
    for later, unit in enumerate(units):
        scores = (introduces[:later] @ uses[later]).round(6)
        best = np.argsort(-scores, kind="stable").tolist()
        near = [at for at in best if units[at].deck == unit.deck and scores[at] >= within_deck]
        far = [at for at in best if units[at].deck != unit.deck and scores[at] >= across_decks]
        for earlier in sorted([*far[:1], *near, *far[1:]][:_PER_UNIT]):
            topics = _main_topics(introduces[earlier] * uses[later], matrix)
            edges.append(UnitEdge(units[earlier], unit, topics, float(scores[earlier])))
    return edges


def teaching_units(decks: Sequence[Deck], matrix: Matrix) -> Iterator[tuple[UnitRef, list[int]]]:
    """Yield the units that teach a subject, each with the pages that do."""
    for place, (deck, units) in enumerate(zip(decks, matrix.units, strict=False)):
        for unit, pages in zip(units, teaching_pages(deck, units), strict=True):
            if pages:
                yield UnitRef(place, unit.first_page, unit.last_page, unit.name), pages


def _introductions_and_uses(
    taught: Sequence[tuple[UnitRef, list[int]]], decks: Sequence[Deck], matrix: Matrix
) -> tuple[Floats, Floats]:
    """Measure, as units x topics, how far a unit is the first to teach a topic, and how much it uses it."""
    written = find_occurrences(decks, matrix.topics).slide_counts()
    weights, mentions = np.zeros((2, len(taught), len(matrix.topics)))
    for row, (unit, pages) in enumerate(taught):
        for page in pages:
            mentions[row] += written[unit.deck][page - 1] > 0
            for topic, weight in matrix.weights[unit.deck][page - 1]:
                weights[row, topic] += weight
    earlier = weights.cumsum(axis=0) - weights
    # A topic that most units mention says little about any two.
    rarity = np.log((1 + len(taught)) / (1 + (mentions > 0).sum(axis=0)))
    # Long units share more topics by chance.
    size = (np.array([[len(pages)] for _, pages in taught]) / _USUAL_SLIDES) ** 0.25
    return weights / (weights + 2 * earlier + _PASSING_WEIGHT) / size, np.log1p(mentions) * rarity / size


def _main_topics(evidence: Floats, matrix: Matrix) -> tuple[str, ...]:
    best = np.argsort(-evidence.round(6), kind="stable")[:_MOST_TOPICS]
    return tuple(matrix.topics[topic].phrase for topic in best if evidence[topic] > evidence.max() / 4)
