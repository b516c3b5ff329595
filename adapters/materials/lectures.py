"""Finds lecture times in a course's tables, its description and the site's timetable."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, datetime, timedelta
from pathlib import Path
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from lector.adapters.csv.datetimes import parse_time
from lector.adapters.csv.table import CsvRow, read_table
from lector.adapters.materials.base import ListedCourse
from lector.adapters.materials.course_config import WEEKDAYS, WeeklyLecture
from lector.adapters.materials.files import WatchedFile, course_id
from lector.scoring.calendar import to_us
from lector.scoring.errors import LectorError
from lector.scoring.plurals import counted
from lector.scoring.reading.events import SECOND

LectureSpan = tuple[int, int]
"""A lecture's start and end, in microseconds."""

_SYNONYMS = {"start": ("starttime", "starts"), "end": ("endtime", "ends"), "day": ("date",)}
_DATES = ("day", "start", "end")
_NAMED = 5
_LONGEST_LECTURE = 24 * 3600 * SECOND


def is_lecture_table(name: str) -> bool:
    return name.lower().endswith(("lecturetime.csv", "lecturetime.xlsx"))


def read_lectures(path: Path, zone: str, encoding: str = "utf-8") -> tuple[LectureSpan, ...]:
    """Return the lectures of a table such as BookRoll's `lecture,starttime,endtime`, ready for a Calendar.

    Raises LectorError for a row that cannot be read: without it, reading in class would count as outside.
    """
    rows = read_table(path, ("start", "end"), ("day",), encoding=encoding, synonyms=_SYNONYMS, dates=_DATES)
    return merged(_span_of_row(path, row, zone) for row in rows)


def _span_of_row(path: Path, row: CsvRow, zone: str) -> LectureSpan:
    """Parse a row whose `start` and `end` hold a day and a time, or a time alone beside a `day`."""
    try:
        if row.problem:
            raise ValueError(row.problem)
        return span(_dated(row["day"], row["start"]), _dated(row["day"], row["end"]), zone)
    except ValueError as error:
        raise LectorError(f"{path}, line {row.line}: {error}.") from None


def _dated(day: str, moment: str) -> str:
    return f"{day} {moment}" if day and re.match(r"(午.)?\d\d?[:：時]", moment) else moment


def span(start: str, end: str, zone: str) -> LectureSpan:
    """Parse a lecture's start and end. Raises ValueError, naming the cause."""
    start_us, end_us = parse_time(start, zone), parse_time(end, zone)
    if not 0 < end_us - start_us <= _LONGEST_LECTURE:
        raise ValueError(f"the lecture at {start} must end after it starts, and within 24 hours")
    return start_us, end_us


def weekly_spans(lecture: WeeklyLecture, first_day: date, last_day: date, zone: str) -> Iterator[LectureSpan]:
    """Yield a lecture at the same local time each week, whatever summer time does."""
    day = first_day + timedelta(days=(WEEKDAYS.index(lecture.day) - first_day.weekday()) % 7)
    while day <= last_day:
        if day not in lecture.skip:
            start, end = (datetime.combine(day, at, ZoneInfo(zone)) for at in (lecture.start, lecture.end))
            yield to_us(start), to_us(end)
        day += timedelta(weeks=1)


def merged(spans: Iterable[LectureSpan]) -> tuple[LectureSpan, ...]:
    """Sort the spans, and join those that overlap."""
    joined: list[LectureSpan] = []
    for start, end in sorted(spans):
        if joined and start < joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        elif start < end:
            joined.append((start, end))
    return tuple(joined)


class Timetable:
    """The site's table of lectures: `course`, `start`, `end`. Plain times are in each course's own zone."""

    def __init__(self, path: Path, encoding: str = "utf-8") -> None:
        self._path = path
        self._rows = WatchedFile(path, lambda: _rows_by_course(path, encoding))

    def add_lectures(self, course: ListedCourse) -> ListedCourse:
        """Add the course's lectures. Raises LectorError if the table or one of their rows cannot be read."""
        by_course = self._rows.content()
        names = {_course_key(name) for name in (course.id, *course.ids)}
        zone = course.calendar.time_zone
        spans = [_span_of_row(self._path, row, zone) for name in names for row in by_course.get(name, ())]
        lectures = merged((*course.calendar.lectures, *spans))
        return replace(course, calendar=replace(course.calendar, lectures=lectures))

    def unmatched(self, ids: Iterable[str]) -> list[str]:
        """Return a warning if rows name a course by none of these ids, or if the table cannot be read."""
        try:
            by_course = self._rows.content()
        except LectorError as error:
            return [str(error)]
        strays = [by_course[key] for key in sorted(by_course.keys() - set(map(_course_key, ids)))]
        if not strays:
            return []
        named = ", ".join(f"{rows[0]['course'][:100]} (line {rows[0].line})" for rows in strays[:_NAMED])
        named += f" and {len(strays) - _NAMED:,} more" * (len(strays) > _NAMED)
        return [f"{self._path}: no known course matches {counted(sum(map(len, strays)), 'row')}: {named}."]


def _course_key(name: str) -> str:
    """Return a course's id in a form that letter case and full-width letters do not change."""
    return unicodedata.normalize("NFKC", unquote(course_id(name))).casefold()


def _rows_by_course(path: Path, encoding: str) -> dict[str, list[CsvRow]]:
    synonyms = {**_SYNONYMS, "course": ("course_id", "context_id")}
    by_course = defaultdict(list)
    required = ("course", "start", "end")
    for row in read_table(
        path, required, ("day",), encoding=encoding, synonyms=synonyms, ids=("course",), dates=_DATES
    ):
        if not row["course"]:
            raise LectorError(f"{path}, line {row.line}: {row.problem or 'the course is empty'}.")
        by_course[_course_key(row["course"])].append(row)
    return by_course
