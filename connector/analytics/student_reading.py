"""Sets one student's reading beside the class's: week by week, and by deck and unit."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from sqlalchemy import Connection

from lector.connector.analytics.class_median import class_medians
from lector.connector.analytics.class_times import Sums, class_median, class_times
from lector.connector.analytics.scope import Scope, Week, shared
from lector.connector.store.days import day_date, day_number
from lector.connector.store.queries.matrix import StoredDeck
from lector.connector.store.queries.units import StoredUnit, course_units


class WeekTime(NamedTuple):
    week: Week
    seconds: float
    median_s: float


class UnitTime(NamedTuple):
    unit: StoredUnit
    seconds: float
    median_s: float


class DeckTime(NamedTuple):
    deck: StoredDeck
    seconds: float
    median_s: float
    units: list[UnitTime]


class StudentReading(NamedTuple):
    """`weeks` and `last_day` cover the whole course, and the rest the scope's period."""

    seconds: float
    median_s: float
    last_day: date | None
    weeks: list[WeekTime]
    decks: list[DeckTime]

    def furthest_behind(self, top: int) -> list[UnitTime]:
        """Return the units read for under half the class median, those with most time missing first."""
        units = (one for deck in self.decks for one in deck.units if 2 * one.seconds < one.median_s)
        return sorted(units, key=lambda one: one.seconds - one.median_s)[:top]


def student_reading(
    db: Connection, scope: Scope, decks: Mapping[int, StoredDeck], student: int
) -> StudentReading:
    """Return the reading of the one of the scope's students who has this number."""
    place, always = _places(db, scope)[student], replace(scope, week=None)

    def own(sums: Sums[int]) -> dict[int, float]:
        column = sums.table[:, sums.places[place]] / sums.divisor
        return {key: float(column[row]) for key, row in sums.rows.items() if column[row]}

    times, medians = class_times(db, scope), class_medians(db, scope)
    by_day, by_deck, by_unit = own(class_times(db, always).days), own(times.decks), own(times.units)
    units: dict[int, list[UnitTime]] = {number: [] for number in decks}
    for unit in course_units(db, scope.course.number, decks):
        seconds, median_s = by_unit.get(unit.number, 0), medians.units.get(unit.number, 0)
        units[unit.deck.number].append(UnitTime(unit, seconds, median_s))
    return StudentReading(
        sum(by_deck.values()),
        medians.total,
        day_date(max(by_day)) if by_day else None,
        [
            WeekTime(week, sum(by_day.get(day, 0) for day in _days(week)), median_s)
            for week, median_s in zip(scope.weeks, _week_medians(db, always), strict=True)
        ],
        [DeckTime(deck, by_deck.get(n, 0), medians.decks.get(n, 0), units[n]) for n, deck in decks.items()],
    )


@shared
def _places(_: Connection, scope: Scope) -> dict[int, int]:
    return {number: place for place, number in enumerate(scope.students)}


@shared
def _week_medians(db: Connection, scope: Scope) -> list[float]:
    days = class_times(db, scope).days
    return [float(class_median(days.total(_days(week)))) for week in scope.weeks]


def _days(week: Week) -> range:
    return range(day_number(week.first), day_number(week.last) + 1)
