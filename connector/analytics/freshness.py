"""Reports how complete and how recent a page's figures are."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, func, select

from lector.connector.store.database import now_us
from lector.connector.store.identities import identifiers
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.queries.unmatched import IS_UNMATCHED
from lector.connector.store.schema.courses import origins
from lector.connector.store.schema.events import dirty, feeds, materials
from lector.connector.store.schema.times import changes, readings, slide_times
from lector.scoring.calendar import from_us
from lector.scoring.reading.events import SECOND

_SILENT_US, _UNCOUNTED_US = 3600 * SECOND, 60 * SECOND


@dataclass(frozen=True, slots=True)
class Freshness:
    last_reading: datetime | None
    silent_since: datetime | None
    """When a source that has since fallen behind was last read to its end."""
    uncounted_since: datetime | None
    unmatched_s: float
    """Reading that names this course, but none of its decks."""


@dataclass(frozen=True, slots=True)
class MaterialsCheck:
    seen: datetime | None
    failed: bool


@dataclass(frozen=True, slots=True)
class OwnProgress:
    """How much of a learner's reading is counted, and whether some has yet to be."""

    counted_us: int
    pending: bool


def own_progress(db: Connection, course: int, learner: int) -> OwnProgress:
    """Return how far the reading of the learner with this canonical number is counted."""
    days = select(changes.c.day).filter_by(course=course, learner=learner)
    theirs = select(func.sum(slide_times.c.time_us)).filter_by(course=course, learner=learner)
    counted_us = db.scalar(theirs.where(slide_times.c.day.in_(days)))
    waiting = select(dirty.c.learner).where(dirty.c.learner.in_({learner, *identifiers(db, [learner])}))
    return OwnProgress(int(counted_us or 0), db.scalar(waiting.limit(1)) is not None)


def freshness(db: Connection, course: StoredCourse) -> Freshness:
    last_day = db.scalar(select(func.max(slide_times.c.day)).filter_by(course=course.number))
    last_us = db.scalar(select(func.max(slide_times.c.end_us)).filter_by(course=course.number, day=last_day))
    caught_up_us = _before(db, db.scalar(select(func.min(feeds.c.caught_up_us))), _SILENT_US)
    if caught_up_us and (end := course.calendar.last_day) and course.calendar.day_of(caught_up_us) > end:
        caught_up_us = None
    dirty_us = _before(db, db.scalar(select(func.min(dirty.c.since_us))), _UNCOUNTED_US)
    named = select(materials.c.id).where(materials.c.course.in_((course.id, *course.ids)))
    unmatched = (IS_UNMATCHED, readings.c.material.in_(named))
    unmatched_us = db.scalar(select(func.sum(readings.c.time_us)).where(*unmatched))
    return Freshness(_time(last_us), _time(caught_up_us), _time(dirty_us), int(unmatched_us or 0) / SECOND)


def materials_check(db: Connection, course: StoredCourse) -> MaterialsCheck:
    row = db.execute(select(origins.c.seen_us, origins.c.error).filter_by(course=course.number)).first()
    return MaterialsCheck(_time(row.seen_us), row.error is not None) if row else MaterialsCheck(None, False)


def _before(db: Connection, time_us: int | None, age_us: int) -> int | None:
    return time_us if time_us and now_us(db) - time_us > age_us else None


def _time(time_us: int | None) -> datetime | None:
    return from_us(time_us) if time_us else None
