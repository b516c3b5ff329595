"""Checks how far a course's data can be trusted, so that missing data never looks like an idle student."""

from collections import Counter
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import Connection, exists, func, select

from lector.connector.analytics.reading_arrays import Semester
from lector.connector.config.settings import Settings
from lector.connector.store.checkpoints import in_backlog, newest_event_us
from lector.connector.store.days import day_date
from lector.connector.store.file_views import OpenedFiles, opened_files
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.queries.unmatched import IS_UNMATCHED
from lector.connector.store.schema.events import dirty, feeds, gaps, materials
from lector.connector.store.schema.times import readings
from lector.scoring.calendar import Calendar, to_us
from lector.scoring.reading.events import DAY, SECOND
from lector.scoring.reading.matching import is_other_course
from lector.scoring.reading.versions import NEVER
from lector.scoring.risk.reasons import Doubt
from lector.scoring.risk.snapshot import RECENT_DAYS

_DERIVED_WITHIN_US = 600 * SECOND


@dataclass(frozen=True, slots=True)
class DataQuality:
    """Holds the time asked for, the time that the data reaches, and any reason why nobody can be judged."""

    wanted_us: int
    until_us: int
    doubt: Doubt | None


def data_quality(
    db: Connection,
    course: StoredCourse,
    semester: Semester,
    newest_us: int,
    settings: Settings,
    now_us: int,
    week: int | None,
) -> DataQuality:
    """Check the data up to now, the end of `week`, or the end of the course, whichever comes first."""
    last_days = (course.calendar.last_day, day_date(semester.days_of(week)[1]) if week else None)
    ends = [end_us(course.calendar, day) for day in last_days if day and day < date.max]
    wanted_us = min([now_us, *ends])
    source_us = _source_until_us(db, settings)
    until_us = min(wanted_us, newest_us if source_us is None else source_us)
    # Files that end long ago are history, unless the course is known to be running or a later week is asked.
    promised = source_us is not None or week or (ends and now_us < min(ends))
    if promised and wanted_us - until_us > settings.risk.stale_after_s * SECOND:
        return DataQuality(wanted_us, until_us, "stale")
    if in_backlog(db) or db.scalar(select(exists().where(dirty.c.since_us < now_us - _DERIVED_WITHIN_US))):
        return DataQuality(wanted_us, until_us, "backlog")
    recent = gaps.c.seen_us.between(until_us - RECENT_DAYS * DAY, wanted_us)
    lost = recent & (gaps.c.to_offset > gaps.c.from_offset)
    return DataQuality(wanted_us, until_us, "gap" if db.scalar(select(exists().where(lost))) else None)


def files_outside(db: Connection, course: StoredCourse, learner: int, days: tuple[date, date] | None) -> int:
    """Return how many files a learner opened outside the reader, ever or from a first to a last day."""
    calendar = course.calendar
    span = (end_us(calendar, days[0] - timedelta(1)) + 1, end_us(calendar, days[1])) if days else (0, NEVER)
    return opened_files(db, course, *span, learner).get(learner, OpenedFiles()).files


def unmatched_seconds(db: Connection, course: StoredCourse, first_day: int, last_day: int) -> Counter[int]:
    """Return each learner's unmatched seconds, where the statements name this course in any of its ways."""
    query = (
        select(materials.c.course, readings.c.learner, func.sum(readings.c.time_us))
        .join(materials, materials.c.id == readings.c.material)
        .where(IS_UNMATCHED, readings.c.day.between(first_day, last_day))
        .group_by(materials.c.course, readings.c.learner)
    )
    rows = db.execute(query).all()
    ours = {course.id, *course.ids}
    if {named for named, _, _ in rows} - ours:
        counted = (readings.c.material == materials.c.id) & (readings.c.course == course.number)
        ours.update(db.scalars(select(materials.c.course).where(exists().where(counted)).distinct()))
    seconds: Counter[int] = Counter()
    for named, learner, time_us in rows:
        if named in ours and not is_other_course(named, (course.id, *course.ids)):
            seconds[learner] += -(-int(time_us) // SECOND)
    return seconds


def _source_until_us(db: Connection, settings: Settings) -> int | None:
    """Return how far the event sources are complete, or None if only files and the reader bring events."""
    rows = {row.name: row for row in db.execute(select(feeds))}
    sources = (("kafka", settings.kafka.servers), ("lrs-source", settings.lrs_source.url))
    named = [name for name, address in sources if address]
    if not named:
        # The settings may not be the service's. A source that another has outlived is no longer in use.
        newest_us = newest_event_us(db) or 0
        named = [name for name, _ in sources if name in rows and rows[name].polled_us >= newest_us]
    if not named:
        return None
    caught_up = [rows[name].caught_up_us or 0 if name in rows else 0 for name in named]
    return min(newest_event_us(db) or 0, *caught_up)


def end_us(calendar: Calendar, day: date) -> int:
    """Return the last second of a day."""
    return to_us(datetime.combine(day + timedelta(1), time(), ZoneInfo(calendar.time_zone))) - SECOND
