"""Finds the series that need a statement, and the earlier statements to void. It writes nothing."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from lector.adapters.xapi.outgoing.parser import Studied, recognise
from lector.connector.config.settings import StatementSettings
from lector.connector.store import bulk
from lector.connector.store.course_cache import CourseCache
from lector.connector.store.outbox import StoredStatement
from lector.connector.store.rows import LearnerCourseDay, SeriesKey, TopicTotal, course_day
from lector.connector.store.schema.outbox import series, statements
from lector.scoring.reading.allocation import UNASSIGNED
from lector.scoring.reading.increments import EmittedTotal, fewest_voids, hundredths

_Emitted = Mapping[SeriesKey, EmittedTotal]
_Totals = Mapping[SeriesKey, TopicTotal]
_IS_LIVE = statements.c.live == 1
_NOTHING = EmittedTotal()


class Voids(NamedTuple):
    """The statements of one series to void, oldest first, and the sum of their durations."""

    targets: list[StoredStatement]
    duration_cs: int


class StatementCount(NamedTuple):
    statements: int
    """The voids are among them."""
    voids: int


def days_by_unit(
    cache: CourseCache, days: Collection[LearnerCourseDay], emitted: _Emitted, settings: StatementSettings
) -> set[LearnerCourseDay]:
    """Return those of these days whose statements are by unit. The others go by topic.

    A day keeps the level of its first statement, so that no change of the setting counts time twice.
    """
    begun = {course_day(key) for key in emitted if key.topic < 0}
    if settings.level == "topic":
        return begun
    by_topic = {course_day(key) for key in emitted if key.topic > 0}
    return begun | {day for day in days if day not in by_topic and cache.units(day.course).complete}


def changed_series(
    db: Connection, cache: CourseCache, emitted: _Emitted, totals: _Totals
) -> dict[SeriesKey, TopicTotal]:
    """Return the totals that differ from the last emitted. A series that `totals` lacks falls to zero."""
    changed = {
        key: total
        for key, total in totals.items()
        if key.topic != UNASSIGNED and hundredths(total.time_us) != emitted.get(key, _NOTHING).total_cs
    }
    gone = [key for key, last in emitted.items() if key not in totals and last.total_cs]
    for row in sorted(bulk.select(db, statements, gone, StoredStatement), key=lambda row: row.id):
        changed[row.series] = TopicTotal(0, row.read_us, cache.history(row.course).versions[-1].number)
    return changed


def voids_needed(
    db: Connection, emitted: _Emitted, changed: _Totals, settings: StatementSettings
) -> dict[SeriesKey, Voids]:
    """Choose the fewest statements to void, in each series whose durations add up to more than its total."""
    excess = {
        key: too_much
        for key, last in emitted.items()
        if key in changed and (too_much := last.durations_cs - hundredths(changed[key].time_us)) > 0
    }
    live: dict[SeriesKey, list[StoredStatement]] = {key: [] for key in excess if settings.voiding}
    for row in sorted(bulk.select(db, statements, live, StoredStatement, where=_IS_LIVE), key=lambda r: r.id):
        live[row.series].append(row)
    return {key: _voids(rows, emitted[key].durations_cs, excess[key]) for key, rows in live.items()}


def count_statements(
    db: Connection,
    cache: CourseCache,
    days: Collection[LearnerCourseDay],
    totals: _Totals,
    settings: StatementSettings,
) -> StatementCount:
    """Count what would be sent if these days came to have these totals, given by topic and by unit."""
    emitted = bulk.load(db, series, days, SeriesKey, EmittedTotal)
    by_unit = days_by_unit(cache, days, emitted, settings)
    at_level = {
        key: total for key, total in totals.items() if (key.topic < 0) == (course_day(key) in by_unit)
    }
    changed = changed_series(db, cache, emitted, at_level)
    voids = sum(len(one.targets) for one in voids_needed(db, emitted, changed, settings).values())
    return StatementCount(len(changed) + voids, voids)


def _voids(live: Sequence[StoredStatement], standing_cs: int, excess_cs: int) -> Voids:
    durations = list(map(_duration_cs, live))
    if sum(durations) != standing_cs:
        # Some durations are no longer known, so the series starts afresh.
        return Voids(list(live), standing_cs)
    places = fewest_voids(durations, excess_cs)
    return Voids([live[place] for place in places], sum(durations[place] for place in places))


def _duration_cs(row: StoredStatement) -> int:
    """A statement of an earlier release has its duration only in its body, which retention may delete."""
    if row.duration_cs is not None:
        return row.duration_cs
    return found.duration_cs if row.body and isinstance(found := recognise(row.body), Studied) else 0
