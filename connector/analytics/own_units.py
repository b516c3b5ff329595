"""Measures how far one student has got in each unit, and picks what they should read next.

Their own figures come straight from the store, so they include reading that the class's do not yet have.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from sqlalchemy import Connection, func, select

from lector.connector.analytics.class_median import class_medians
from lector.connector.analytics.class_times import class_times
from lector.connector.analytics.deck_reading import FLICK_S, shown_pages
from lector.connector.analytics.scope import Scope
from lector.connector.analytics.this_week import current_decks, decks_of_week
from lector.connector.store.database import now_us
from lector.connector.store.outlines import SlideUnits
from lector.connector.store.queries.matrix import StoredDeck
from lector.connector.store.queries.units import StoredUnit, course_units
from lector.connector.store.schema.times import changes, slide_times
from lector.scoring.reading.events import SECOND

_MOST_STEPS = 3


class OwnUnit(NamedTuple):
    unit: StoredUnit
    seconds: float
    pages: tuple[int, ...]
    """Its pages without the hidden ones."""
    unread: tuple[int, ...]
    """Those that the student has not seen, or only flicked past."""

    @property
    def read(self) -> int:
        return len(self.pages) - len(self.unread)


@dataclass(frozen=True, slots=True)
class OwnDeck:
    deck: StoredDeck
    units: list[OwnUnit]
    last_us: int
    """When the student last read it, or zero."""

    @property
    def read(self) -> int:
        return sum(unit.read for unit in self.units)

    @property
    def slides(self) -> int:
        return sum(len(unit.pages) for unit in self.units)

    @property
    def unfinished(self) -> list[OwnUnit]:
        """The units of which the student has read under three quarters."""
        return [unit for unit in self.units if 4 * len(unit.unread) > len(unit.pages)]


class Step(NamedTuple):
    """A unit to read, and why: its deck is `current` or the one read `last`, or it is `missed` or `next`."""

    why: Literal["current", "last", "missed", "next"]
    of: OwnUnit

    @property
    def page(self) -> int:
        """The first unread page after the last one read, or else the first unread one."""
        furthest = max(set(self.of.pages).difference(self.of.unread), default=0)
        return next((page for page in self.of.unread if page > furthest), self.of.unread[0])


def own_decks(db: Connection, scope: Scope, decks: Mapping[int, StoredDeck], learner: int) -> list[OwnDeck]:
    """Return the reading, in the scope's period, of the learner with this canonical number."""
    place = (slide_times.c.deck, slide_times.c.version, slide_times.c.slide)
    # Naming the learner's days avoids a scan of the class.
    days = select(changes.c.day).filter_by(course=scope.course.number, learner=learner)
    query = select(*place, func.sum(slide_times.c.time_us), func.max(slide_times.c.end_us)).group_by(*place)
    query = query.where(
        scope.covers(slide_times), slide_times.c.day.in_(days), slide_times.c.learner == learner
    )
    unit_of = SlideUnits(db, scope.course.number).of
    by_slide: dict[tuple[int, int], int] = {}
    by_unit: dict[int, int] = {}
    last_us: dict[int, int] = {}
    for deck, version, slide, time_us, end_us in db.execute(query).all():
        unit = unit_of(deck, version, slide)
        by_slide[deck, slide] = by_slide.get((deck, slide), 0) + int(time_us)
        by_unit[unit] = by_unit.get(unit, 0) + int(time_us)
        last_us[deck] = max(last_us.get(deck, 0), end_us)
    seen = by_slide.keys() | class_times(db, replace(scope, week=None)).slides.rows.keys()
    found = {number: OwnDeck(deck, [], last_us.get(number, 0)) for number, deck in decks.items()}
    shown = {number: shown_pages(db, deck, seen) for number, deck in decks.items()}
    for one in course_units(db, scope.course.number, decks):
        deck = one.deck.number
        slides = {page: slide for page, slide in enumerate(one.slides, one.first_page) if page in shown[deck]}
        unread = tuple(page for page, n in slides.items() if by_slide.get((deck, n), 0) < FLICK_S * SECOND)
        if slides:
            found[deck].units.append(OwnUnit(one, by_unit.get(one.number, 0) / SECOND, tuple(slides), unread))
    return [deck for deck in found.values() if deck.units]


def next_steps(db: Connection, scope: Scope, own: Sequence[OwnDeck]) -> list[Step]:
    """Return up to three units to read, from different decks. `scope` and `own` cover the whole course."""
    medians, decks = class_medians(db, scope), {one.deck.number: one.deck for one in own}
    today = scope.course.calendar.day_of(now_us(db))
    # What a very small class reads would tell a student about single classmates.
    week = (
        current_decks(db, scope, decks, today) if medians.for_students else decks_of_week(scope, decks, today)
    )
    current = (
        {deck.number for deck in week.decks}
        if week and week.basis != "some" and today <= week.last
        else set()
    )
    steps: dict[int, Step] = {}
    for step in _candidates(own, current, medians.units if medians.for_students else {}):
        steps.setdefault(step.of.unit.deck.number, step)
    first = (Step("next", unit) for one in own for unit in one.unfinished)
    return list(steps.values())[:_MOST_STEPS] or list(first)[:1]


def _candidates(own: Sequence[OwnDeck], current: set[int], medians: Mapping[int, float]) -> Iterator[Step]:
    for one in own:
        if one.deck.number in current and one.unfinished:
            yield Step("current", _resumed(one))
    last = max(own, key=lambda one: one.last_us, default=None)
    if last and last.last_us and last.unfinished:
        yield Step("last", _resumed(last))
    for unit in (unit for one in own for unit in one.unfinished):
        if 2 * unit.seconds < medians.get(unit.unit.number, 0):
            yield Step("missed", unit)


def _resumed(deck: OwnDeck) -> OwnUnit:
    """Return the first unfinished unit from the furthest one read on, or else the first of all."""
    furthest = max((one.unit.first_page for one in deck.units if one.read), default=0)
    return next((one for one in deck.unfinished if one.unit.first_page >= furthest), deck.unfinished[0])
