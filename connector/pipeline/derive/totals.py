"""Writes what has changed in slide times, and shares it out into topic times."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from sqlalchemy import Connection, Table

from lector.connector.pipeline.derive.attribution import UNMATCHED, SlideTimeBuilder
from lector.connector.pipeline.series_totals import totals_by_topic
from lector.connector.store import bulk
from lector.connector.store.course_cache import CourseCache
from lector.connector.store.rows import (
    LearnerCourseDay,
    LearnerDay,
    ReadingKey,
    ReadingTotal,
    Row,
    SeriesKey,
    SlideKey,
    SlideTotal,
    TopicTotal,
    course_day,
)
from lector.connector.store.schema.times import readings, slide_times, topic_times

_Key = TypeVar("_Key", bound=Row)
_SlideTimes = Mapping[SlideKey, SlideTotal]


def replace_days(
    db: Connection, cache: CourseCache, built: SlideTimeBuilder, days: set[LearnerDay]
) -> set[LearnerCourseDay]:
    """Replace all times of these learner-days by those in `built`, and return where totals changed."""
    old_readings = bulk.load(db, readings, days, ReadingKey, ReadingTotal)
    _write_differences(db, readings, old_readings, built.readings)
    return replace_slide_times(db, cache, *_old_and_new(db, built, days, old_readings))


def changed_slide_times(
    db: Connection, built: SlideTimeBuilder, days: set[LearnerDay]
) -> tuple[set[LearnerCourseDay], _SlideTimes]:
    """Return the days that `replace_days` would change, and all the slide times that they would have."""
    old, new = _old_and_new(db, built, days, bulk.load(db, readings, days, ReadingKey, ReadingTotal))
    changed = {course_day(key) for key in (*old, *new) if old.get(key) != new.get(key)}
    return changed, _of_days(new, changed)


def _old_and_new(
    db: Connection, built: SlideTimeBuilder, days: set[LearnerDay], old_readings: Iterable[ReadingKey]
) -> tuple[_SlideTimes, _SlideTimes]:
    course_days = {course_day(key) for key in (*old_readings, *built.readings) if key.course != UNMATCHED}
    old = bulk.load(db, slide_times, course_days, SlideKey, SlideTotal)
    # A local day lies in two UTC days, so it may hold rows that were not derived again.
    kept = {key: total for key, total in old.items() if LearnerDay(key.learner, key.utc_day) not in days}
    return old, kept | built.slide_times


def replace_slide_times(
    db: Connection, cache: CourseCache, old: _SlideTimes, new: _SlideTimes
) -> set[LearnerCourseDay]:
    """Replace the slide times of whole local days, and return the days that changed."""
    days = set(map(course_day, _write_differences(db, slide_times, old, new)))
    before = bulk.load(db, topic_times, days, SeriesKey, TopicTotal)
    zeroed = {key: TopicTotal(0, total.end_us, total.version) for key, total in before.items()}
    after = totals_by_topic(cache.deck_version, _of_days(new, days) if old else new)
    _write_differences(db, topic_times, before, zeroed | after)
    return days


def _of_days(slides: _SlideTimes, days: set[LearnerCourseDay]) -> _SlideTimes:
    return {key: total for key, total in slides.items() if course_day(key) in days}


def _write_differences(
    db: Connection, table: Table, old: Mapping[_Key, Row], new: Mapping[_Key, Row]
) -> list[_Key]:
    """Turn the rows `old` into `new`, and return the keys that were deleted or written."""
    gone = [key for key in old if key not in new]
    bulk.delete(db, table, gone)
    written = {key: total for key, total in new.items() if total != old.get(key)} if old else new
    bulk.save(db, table, written, old)
    return [*gone, *written]
