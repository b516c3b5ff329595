"""Loads the outlines of decks. One is stored when it changes, and stands until the next."""

from bisect import bisect_right
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, bindparam, exists, select

from lector.connector.store.prepared import PreparedQuery
from lector.connector.store.schema.courses import decks, editions, outlines
from lector.scoring.reading.outline import NO_UNIT, Outline
from lector.scoring.slides import Section

_OF_COURSE = decks.c.course == bindparam("course")
_WITHOUT_UNITS = select(decks.c.course).where(
    ~exists().where(outlines.c.deck == decks.c.id), exists().where(editions.c.deck == decks.c.id)
)
_LACKS_UNITS = PreparedQuery(_WITHOUT_UNITS.where(_OF_COURSE).distinct())
_OUTLINES = PreparedQuery(
    select(*outlines.c["deck", "version", "outline"])
    .where(decks.c.id == outlines.c.deck, _OF_COURSE)
    .order_by("version")
)


class StoredOutline(NamedTuple):
    """An outline, with the marks in the deck's file from which it was made."""

    outline: Outline = Outline()
    sections: tuple[Section, ...] = ()


def newest_outlines(db: Connection, course: int) -> dict[int, StoredOutline]:
    """Return the last outline of every deck that the course ever had, by deck."""
    later = outlines.alias()
    query = select(outlines).join(decks, decks.c.id == outlines.c.deck).where(decks.c.course == course)
    replaced = exists().where(later.c.deck == outlines.c.deck, later.c.version > outlines.c.version)
    return {
        row.deck: StoredOutline(
            _read(row.outline), msgspec.json.decode(row.sections, type=tuple[Section, ...])
        )
        for row in db.execute(query.where(~replaced))
    }


def courses_without_units(db: Connection) -> list[int]:
    """Return the courses that an earlier release stored and that still lack units."""
    return list(db.scalars(_WITHOUT_UNITS.distinct().order_by(decks.c.course)))


def lacks_units(db: Connection, course: int) -> bool:
    return _LACKS_UNITS.first(db, course=course) is not None


class SlideUnits:
    """Finds the unit in which a row of `slide_times` counts, for one course."""

    def __init__(self, db: Connection, course: int) -> None:
        self._versions: dict[int, list[int]] = {}
        self._stored: dict[int, list[bytes]] = {}
        self._units: dict[tuple[int, int], dict[int, int]] = {}
        self.complete = not lacks_units(db, course)
        for deck, version, stored in _OUTLINES.rows(db, course=course):
            self._versions.setdefault(deck, []).append(version)
            self._stored.setdefault(deck, []).append(stored)

    def of(self, deck: int, version: int, slide: int) -> int:
        return self.by_slide(deck, version).get(slide, NO_UNIT)

    def by_slide(self, deck: int, version: int) -> dict[int, int]:
        if (deck, version) not in self._units:
            place = max(0, bisect_right(self._versions.get(deck, ()), version) - 1)
            stored = self._stored.get(deck)
            self._units[deck, version] = _read(stored[place]).units_by_slide() if stored else {}
        return self._units[deck, version]


def _read(stored: bytes) -> Outline:
    return msgspec.json.decode(stored, type=Outline)
