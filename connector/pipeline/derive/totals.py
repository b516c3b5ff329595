"""Writes what has changed in slide times, and shares it out into topic times."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from sqlalchemy import Connection, Table

from lector.connector.pipeline.derive.attribution import UNMATCHED, SlideTimeBuilder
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
from lector.scoring.reading.allocation import share

_Key = TypeVar("_Key", bound=Row)
_SlideTimes = Mapping[SlideKey, SlideTotal]


def replace_days(
    db: Connection, cache: CourseCache, built: SlideTimeBuilder, days: set[LearnerDay]
) -> set[LearnerCourseDay]:
    """Replace all times of these learner-days by those in `built`, and return where totals changed."""
    old_readings = bulk.load(db, readings, days, ReadingKey, ReadingTotal)
    _write_differences(db, readings, old_readings, built.readings)
    return replace_slide_times(db, cache, *_old_and_new(db, built, days, old_readings))


def changed_topic_times(
    db: Connection, cache: CourseCache, built: SlideTimeBuilder, days: set[LearnerDay]
) -> dict[SeriesKey, TopicTotal]:
    """Return the topic times that `replace_days` would write."""
    old, new = _old_and_new(db, built, days, bulk.load(db, readings, days, ReadingKey, ReadingTotal))
    before, after = _before_and_after(db, cache, new, set(map(course_day, (*old, *new))))
    return {key: total for key, total in after.items() if total != before.get(key)}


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
    """Replace the slide times of whole local days, and return the days whose topic times changed."""
    days = set(map(course_day, _write_differences(db, slide_times, old, new)))
    return set(map(course_day, _write_differences(db, topic_times, *_before_and_after(db, cache, new, days))))


def _before_and_after(
    db: Connection, cache: CourseCache, slides: _SlideTimes, days: set[LearnerCourseDay]
) -> tuple[dict[SeriesKey, TopicTotal], dict[SeriesKey, TopicTotal]]:
    before = bulk.load(db, topic_times, days, SeriesKey, TopicTotal)
    zeroed = {key: TopicTotal(0, total.end_us, total.version) for key, total in before.items()}
    return before, zeroed | _topic_times(cache, slides, days)


def _write_differences(
    db: Connection, table: Table, old: Mapping[_Key, Row], new: Mapping[_Key, Row]
) -> list[_Key]:
    """Turn the rows `old` into `new`, and return the keys that were deleted or written."""
    gone = [key for key in old if key not in new]
    bulk.delete(db, table, gone)
    written = {key: total for key, total in new.items() if total != old.get(key)} if old else new
    bulk.save(db, table, written)
    return [*gone, *written]


def _topic_times(
    cache: CourseCache, slides: _SlideTimes, days: set[LearnerCourseDay]
) -> dict[SeriesKey, TopicTotal]:
    totals: dict[SeriesKey, TopicTotal] = {}
    for at, slide in slides.items():
        if course_day(at) not in days:
            continue
        weights = cache.deck_version(at.deck, at.version).weights.get(at.slide, ())
        for topic, part in share(slide.time_us, weights):
            key = SeriesKey(at.course, at.day, at.learner, topic, at.in_class)
            earlier = totals.get(key)
            if earlier is None:
                totals[key] = TopicTotal(part, slide.end_us, at.version)
            elif earlier.end_us < slide.end_us:
                totals[key] = TopicTotal(earlier.time_us + part, slide.end_us, at.version)
            else:
                totals[key] = TopicTotal(earlier.time_us + part, earlier.end_us, earlier.version)
    return totals
