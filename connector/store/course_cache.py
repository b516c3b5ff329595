"""Caches courses, matrix versions and deck versions in memory, for as long as they are current."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, Self

import msgspec
from sqlalchemy import Connection, bindparam, select

from lector.adapters.xapi.outgoing.reader_events import deck_iri
from lector.connector.store.outlines import SlideUnits
from lector.connector.store.prepared import PreparedQuery
from lector.connector.store.schema.courses import courses, decks, editions, versions
from lector.connector.store.shared_state import SharedCounter, counter
from lector.scoring.calendar import Calendar
from lector.scoring.matrix import heaviest_topics
from lector.scoring.reading.matching import DeckIndex, KnownCourse, KnownDeck
from lector.scoring.reading.versions import DeckCapabilities, DeckVersion, MatrixVersion, VersionHistory

_ABSENT = DeckVersion((), {})
_COURSE = bindparam("course", type_=courses.c.id.type)
_RESTATED = PreparedQuery(select(courses.c.restated).filter_by(id=_COURSE))
_DECKS = PreparedQuery(select(decks.c.id).filter_by(course=_COURSE).order_by("id"))
_TEXTS = PreparedQuery(
    select(*editions.c["version", "deck", "text"]).where(
        editions.c.deck == decks.c.id, decks.c.course == _COURSE
    )
)
_VERSIONS = PreparedQuery(
    select(*versions.c["number", "start_us", "calendar", "holdings"])
    .filter_by(course=_COURSE)
    .order_by("number")
)
_EDITION = PreparedQuery(
    select(editions.c.edition).filter_by(deck=bindparam("deck"), version=bindparam("version"))
)


@lru_cache(maxsize=1000)
def read_calendar(stored: bytes) -> Calendar:
    return msgspec.json.decode(stored, type=Calendar)


def read_deck_version(stored: bytes) -> DeckVersion:
    return msgspec.json.decode(stored, type=DeckVersion)


class UnitTopics(NamedTuple):
    """Which topics the units of one matrix version teach, by their numbers."""

    topics: dict[int, list[int]]
    """Each unit's topics, heaviest first."""
    only_unit: dict[int, int]
    """The unit of each topic that no other unit teaches."""


class CourseCache:
    """A cache for one thread. Call `using` at the start of each transaction."""

    def __init__(self) -> None:
        self._db: Connection
        self.index: DeckIndex
        self._epoch: int | None = None
        self.history = lru_cache(maxsize=1000)(self._history)
        self.deck_version = lru_cache(maxsize=2000)(self._deck_version)
        self.units = lru_cache(maxsize=1000)(self._units)
        self.unit_topics = lru_cache(maxsize=1000)(self._unit_topics)

    def using(self, db: Connection) -> Self:
        self._db = db
        epoch = counter(db, SharedCounter.CACHE_EPOCH)
        if epoch != self._epoch:
            for cached in (self.history, self.deck_version, self.units, self.unit_topics):
                cached.cache_clear()
            self.index = DeckIndex(self._decks(), self.history)
            self._epoch = epoch
        return self

    def _decks(self) -> Iterator[KnownDeck]:
        rows = self._db.execute(select(courses.c.id, courses.c.iri, courses.c.ids, courses.c.calendar))
        known = {
            row.id: KnownCourse(row.id, (row.iri, *row.ids), read_calendar(row.calendar)) for row in rows
        }
        for deck in self._db.execute(select(*decks.c["id", "course", "key", "name", "ids"])):
            course = known[deck.course]
            yield KnownDeck(deck.id, course, deck.name, (*deck.ids, deck_iri(course.ids[0], deck.key)))

    def _history(self, course: int) -> VersionHistory:
        texts: dict[int, dict[int, str]] = defaultdict(dict)
        for version, deck, text in _TEXTS.rows(self._db, course=course):
            texts[version][deck] = text
        found = tuple(
            MatrixVersion(
                number,
                start,
                read_calendar(calendar),
                msgspec.json.decode(holdings, type=dict[int, DeckCapabilities]),
                texts[number],
            )
            for number, start, calendar, holdings in _VERSIONS.rows(self._db, course=course)
        )
        row = _RESTATED.first(self._db, course=course)
        return VersionHistory(found, (row and row.restated) or 0)

    def _deck_version(self, deck: int, version: int) -> DeckVersion:
        """Load a deck version. It is empty if that matrix version lacks the deck."""
        row = _EDITION.first(self._db, deck=deck, version=version)
        return read_deck_version(row.edition) if row else _ABSENT

    def _units(self, course: int) -> SlideUnits:
        return SlideUnits(self._db, course)

    def _unit_topics(self, course: int, version: int) -> UnitTopics:
        slides = defaultdict(list)
        for (deck,) in _DECKS.rows(self._db, course=course):
            for slide, weights in self.deck_version(deck, version).weights.items():
                slides[self.units(course).of(deck, version, slide)].append(weights)
        topics = {unit: [topic for topic, _ in heaviest_topics(theirs)] for unit, theirs in slides.items()}
        units = Counter(topic for theirs in topics.values() for topic in theirs)
        only = {topic: unit for unit, theirs in topics.items() for topic in theirs if units[topic] == 1}
        return UnitTopics(topics, only)
