"""Finds the days that a change can affect."""

from collections import Counter
from collections.abc import Mapping, Sequence

from sqlalchemy import Connection

from lector.connector.pipeline.derive.claims import Claim
from lector.connector.store import bulk
from lector.connector.store.dirty_days import event_days
from lector.connector.store.events import (
    IS_READING,
    MOST_EVENTS_A_DAY,
    TimeSpan,
    days_with_events,
    days_with_stays,
)
from lector.connector.store.rows import LearnerDay
from lector.connector.store.schema.events import events
from lector.scoring.reading.events import DAY, OTHER
from lector.scoring.reading.rule import Rule

Days = dict[int, set[int]]
"""UTC days, by learner."""
_IS_LINK = (events.c.voided == 0) & (events.c.operation < OTHER)


def affected_days(db: Connection, claims: Sequence[Claim], rules: Sequence[Rule]) -> tuple[Days, Days]:
    """Return the days to write again, and the wider days whose events decide those."""
    dirty = {work.learner: work.days for work in claims}
    if any(rule.credit_idle for rule in rules):
        # Gaps of any length count, so the neighbouring events matter wherever they are.
        active = _reading_days(db, claims)
        written = {learner: _to_neighbours(days, active[learner]) for learner, days in dirty.items()}
        return written, {learner: _to_neighbours(days, active[learner]) for learner, days in written.items()}
    limit = max(rule.idle_limit_us for rule in rules)
    written = _across_midnight(db, claims, dirty, limit)
    widened = [work for work in claims if written[work.learner] != work.days]
    return written, written | _across_midnight(db, widened, written, limit)


def _across_midnight(
    db: Connection, claims: Sequence[Claim], days: Mapping[int, set[int]], limit_us: int
) -> Days:
    """Add each neighbouring day that has an event within the idle limit of the midnight between.

    The day before needs no event of its own, if a reported stay may have begun on it.
    """
    learner_of = {number: work.learner for work in claims for number in work.identifiers}
    edges, mornings = [], []
    for number, learner in learner_of.items():
        for day in days[learner]:
            if day - 1 not in days[learner]:
                edges.append(TimeSpan(day - 1, number, day * DAY - limit_us, day * DAY))
                mornings.append(TimeSpan(day, number, day * DAY, day * DAY + limit_us))
            if day + 1 not in days[learner]:
                edges.append(TimeSpan(day + 1, number, (day + 1) * DAY, (day + 1) * DAY + limit_us))
    wider = {work.learner: set(days[work.learner]) for work in claims}
    for found in days_with_events(db, edges):
        wider[learner_of[found.learner]].add(found.utc_day)
    for found in days_with_stays(db, mornings):
        wider[learner_of[found.learner]].add(found.utc_day - 1)
    return wider


def _reading_days(db: Connection, claims: Sequence[Claim]) -> Days:
    """Return the days with a link in the chain of pages, and the last day of all, as an ending may follow."""
    every_day = event_days(db)
    active: Days = {}
    for work in claims:
        keys = [LearnerDay(number, day) for day in every_day for number in work.identifiers]
        rows = bulk.select(db, events, keys, LearnerDay, where=IS_READING, limit=MOST_EVENTS_A_DAY + 1)
        days = [day for day, size in Counter(rows).items() if size <= MOST_EVENTS_A_DAY]
        counted = {day.utc_day for day in bulk.select(db, events, days, LearnerDay, where=_IS_LINK, limit=1)}
        active[work.learner] = counted | set(every_day[-1:])
    return active


def _to_neighbours(days: set[int], active: set[int]) -> set[int]:
    """Widen to the previous and the next active day, plus one for a reading session that passes midnight."""
    if not days:
        return days
    first, last = min(days), max(days)
    first = max((day for day in active if day < first), default=first)
    last = min((day for day in active if day > last), default=last)
    return set(range(first - 1, last + 2))
