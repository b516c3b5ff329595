"""Marks the learner-days that derive must compute again."""

from collections.abc import Collection, Iterable

from sqlalchemy import Connection, func, select

from lector.connector.store import bulk
from lector.connector.store.database import now_us
from lector.connector.store.distinct import distinct_values
from lector.connector.store.rows import LearnerDay, Row
from lector.connector.store.schema.activity import actions
from lector.connector.store.schema.events import dirty, events

FIRST_DAY = -(2**31)
_KEEP_FIRST_CLOSING = {dirty.c.closed_us: func.coalesce(dirty.c.closed_us, bulk.excluded(dirty.c.closed_us))}


class _DirtyDay(Row, frozen=True):
    learner: int
    utc_day: int
    since_us: int
    closed_us: int | None


def mark_dirty(db: Connection, days: Iterable[LearnerDay], closed: Collection[LearnerDay] = ()) -> None:
    """Mark learner-days as dirty. Those in `closed` got a closing event.

    An upsert waits for a derive that has locked the day, and then marks it again. An insert that skips
    existing rows would lose the event.
    """
    now = now_us(db)
    rows = [
        _DirtyDay(day.learner, day.utc_day, now, now if day in closed else None) for day in sorted({*days})
    ]
    bulk.upsert(db, dirty, rows, changes=_KEEP_FIRST_CLOSING)


def mark_all_dirty(db: Connection, *, from_day: int = FIRST_DAY) -> None:
    for day in event_days(db):
        if day >= from_day:
            learners = db.scalars(select(events.c.learner).where(events.c.utc_day == day).distinct())
            mark_dirty(db, [LearnerDay(learner, day) for learner in learners if learner])


def event_days(db: Connection) -> list[int]:
    """Return every UTC day that has events or actions, at one index probe each."""
    return sorted({day for table in (events, actions) for day in distinct_values(db, table.c.utc_day)})


def days_of(db: Connection, identifiers: Collection[int]) -> set[LearnerDay]:
    """Return the days on which these identifiers have events or actions."""
    found: set[LearnerDay] = set()
    for table in (events, actions) if identifiers else ():
        for day in distinct_values(db, table.c.utc_day):
            keys = [LearnerDay(one, day) for one in identifiers]
            found.update(bulk.select(db, table, keys, LearnerDay, limit=1))
    return found
