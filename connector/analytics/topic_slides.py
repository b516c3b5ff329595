"""Finds the slides that teach each of a course's current topics."""

from collections.abc import Mapping
from dataclasses import dataclass

from sqlalchemy import Connection, select

from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.queries.matrix import StoredDeck, topic_phrases
from lector.connector.store.schema.courses import versions

_BEST = 3


@dataclass(frozen=True, slots=True)
class Place:
    deck: StoredDeck
    page: int

    @property
    def slide(self) -> tuple[int, int]:
        return self.deck.number, self.deck.version.slides[self.page - 1]


@dataclass(frozen=True, slots=True)
class PlacedTopic:
    """A topic with its slides in `places`, the one with the greatest weight first."""

    number: int
    phrase: str
    spellings: tuple[str, ...]
    places: tuple[Place, ...]

    @property
    def best(self) -> tuple[Place, ...]:
        return self.places[:_BEST]


def placed_topics(db: Connection, course: StoredCourse, decks: Mapping[int, StoredDeck]) -> list[PlacedTopic]:
    """Return the topics, best first, each with its slides in these decks."""
    found: dict[int, list[tuple[float, Place]]] = {}
    for deck in decks.values():
        for page, slide in enumerate(deck.version.slides, 1):
            for topic, weight in deck.version.weights.get(slide, ()):
                found.setdefault(topic, []).append((weight, Place(deck, page)))
    newest = select(versions.c.topics).filter_by(course=course.number, number=course.version)
    phrases = topic_phrases(db, course.number)
    return [
        PlacedTopic(number, phrases[number], tuple(spellings), _heaviest_first(found.get(number, [])))
        for number, _, spellings in db.execute(newest).scalar_one()
    ]


def _heaviest_first(weighed: list[tuple[float, Place]]) -> tuple[Place, ...]:
    return tuple(place for _, place in sorted(weighed, key=lambda pair: -pair[0]))
