"""Marks the learner-days that derive must compute again."""

from collections.abc import Collection, Iterable

from sqlalchemy import Connection, func, select

from lector.connector.store import bulk
from lector.connector.store.database import now_us
from lector.connector.store.rows import LearnerDay, Row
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
    """Return every UTC day that has events, at one index probe each."""
    days = select(func.min(events.c.utc_day).label("day")).cte("days", recursive=True)
    following = select(func.min(events.c.utc_day)).where(events.c.utc_day > days.c.day).scalar_subquery()
    days = days.union_all(select(following).where(days.c.day.is_not(None)))
    return [day for day in db.scalars(select(days.c.day)) if day is not None]


def days_of(db: Connection, identifiers: Collection[int]) -> set[LearnerDay]:
    """Return the days on which these identifiers have events."""
    found: set[LearnerDay] = set()
    for day in event_days(db) if identifiers else ():
        found.update(bulk.select(db, events, [LearnerDay(one, day) for one in identifiers], LearnerDay))
    return found
