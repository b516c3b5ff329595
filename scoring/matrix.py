"""The slide x topic matrix, whose weights divide each slide's time among its topics."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from lector.scoring.slides import Deck

Weights = tuple[tuple[int, float], ...]
"""A slide's (index into the topics, weight) pairs, heaviest first. They sum to 1, or there are none."""


@dataclass(frozen=True, slots=True)
class Topic:
    """A subject that a course teaches. `key` is the normalised phrase, which outlives recomputation."""

    phrase: str
    key: str
    score: float
    language: str
    spellings: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Unit:
    """A named run of a deck's slides: one line of its table of contents."""

    first_page: int
    last_page: int
    name: str

    @property
    def pages(self) -> range:
        return range(self.first_page, self.last_page + 1)


@dataclass(frozen=True, slots=True)
class Matrix:
    """A course's topics, best first, and `weights[deck][page - 1]` for the decks in the order given.

    `units[deck]` are in page order, and hold each page exactly once.
    """

    topics: tuple[Topic, ...]
    weights: tuple[tuple[Weights, ...], ...]
    units: tuple[tuple[Unit, ...], ...] = ()

    def rows(self, decks: Sequence[Deck]) -> Iterator[tuple[str, int, str, float]]:
        """Yield (deck name, page, topic, weight) for each weight."""
        for deck, pages in zip(decks, self.weights, strict=True):
            for page, weights in enumerate(pages, 1):
                yield from ((deck.name, page, self.topics[topic].phrase, weight) for topic, weight in weights)

    def unit_rows(self, decks: Sequence[Deck]) -> Iterator[tuple[str, int, int, str]]:
        """Yield (deck name, first page, last page, name) for each unit."""
        for deck, units in zip(decks, self.units, strict=True):
            yield from ((deck.name, unit.first_page, unit.last_page, unit.name) for unit in units)

    def topics_of(self, deck: int, unit: Unit) -> list[tuple[int, float]]:
        """Return the topics of a unit's slides, heaviest first, each with its weights summed over them."""
        return heaviest_topics(self.weights[deck][unit.first_page - 1 : unit.last_page])


def heaviest_topics(slides: Iterable[Weights]) -> list[tuple[int, float]]:
    """Sum the weights of these slides by topic, and put the heaviest first."""
    totals: dict[int, float] = {}
    for weights in slides:
        for topic, weight in weights:
            totals[topic] = totals.get(topic, 0) + weight
    return sorted(totals.items(), key=lambda pair: (-round(pair[1], 6), pair[0]))
