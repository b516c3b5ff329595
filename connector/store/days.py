"""Days and the in-class flag as the store keeps them, and marks on the days to derive again."""

from collections.abc import Collection, Iterable
from datetime import date
from functools import lru_cache

from sqlalchemy import Connection, func, select

from lector.connector.store import bulk
from lector.connector.store.database import now_us
from lector.connector.store.schema.events import dirty, events

_EPOCH = date(1970, 1, 1).toordinal()
UNKNOWN = -1
"""The stored `in_class` of a course without lecture times."""


def day_number(day: date) -> int:
    return day.toordinal() - _EPOCH


@lru_cache(maxsize=1024)
def day_date(number: int) -> date:
    return date.fromordinal(number + _EPOCH)


def in_class_number(in_class: bool | None) -> int:
    return UNKNOWN if in_class is None else int(in_class)


def in_class_flag(number: int) -> bool | None:
    return None if number == UNKNOWN else bool(number)


def mark(db: Connection, days: Iterable[tuple[int, int]], closed: Collection[tuple[int, int]] = ()) -> None:
    """Mark (learner, UTC day) pairs; those in `closed` got a closing event.

    DO UPDATE waits for a derive that holds the mark, and then marks again, where DO NOTHING would lose
    the event. Key order keeps two workers from waiting for each other.
    """
    now = now_us(db)
    rows = [(*day, now, now if day in closed else None) for day in sorted(set(days))]
    conflict = "(learner, utc_day) DO UPDATE SET closed_us = coalesce(dirty.closed_us, excluded.closed_us)"
    bulk.insert(db, dirty, rows, conflict=conflict)


def event_days(db: Connection) -> list[int]:
    """Every UTC day that has events, at one index probe each."""
    days = select(func.min(events.c.utc_day).label("day")).cte("days", recursive=True)
    following = select(func.min(events.c.utc_day)).where(events.c.utc_day > days.c.day).scalar_subquery()
    days = days.union_all(select(following).where(days.c.day.is_not(None)))
    return [day for day in db.scalars(select(days.c.day)) if day is not None]


def days_of(db: Connection, learners: Collection[int]) -> set[tuple[int, int]]:
    """The (learner, UTC day) pairs on which these identifiers have events."""
    found: set[tuple[int, int]] = set()
    for day in event_days(db) if learners else ():
        keys = [(day, learner) for learner in learners]
        found.update(bulk.select(db, events, "utc_day learner", keys, columns="learner utc_day"))
    return found


def mark_everything(db: Connection, *, from_day: int = -(2**31)) -> None:
    for day in event_days(db):
        if day >= from_day:
            readers = db.scalars(select(events.c.learner).where(events.c.utc_day == day).distinct())
            mark(db, [(learner, day) for learner in readers if learner])
