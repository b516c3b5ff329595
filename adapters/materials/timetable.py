"""One table of lectures for a whole site."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from lector.adapters.csv.reader import Row, read_table
from lector.adapters.materials.base import Course
from lector.adapters.materials.cached_file import WatchedFile
from lector.adapters.materials.filenames import course_id
from lector.adapters.materials.lectures import SYNONYMS, merged, span_of_row
from lector.scoring.errors import LectorError


class Timetable:
    """Columns `course`, `start` and `end`. Times without an offset are in each course's own zone."""

    def __init__(self, path: Path, encoding: str = "utf-8") -> None:
        self._path = path
        self._rows = WatchedFile(path, lambda: _rows_by_course(path, encoding))

    def add_lectures(self, course: Course) -> Course:
        """Raises LectorError if the table, or one of this course's rows, cannot be read."""
        by_course = self._rows.content()
        names = {course_id(name) for name in (course.id, *course.ids)}
        zone = course.calendar.time_zone
        spans = [span_of_row(self._path, row, zone) for name in names for row in by_course.get(name, ())]
        lectures = merged((*course.calendar.lectures, *spans))
        return replace(course, calendar=replace(course.calendar, lectures=lectures))


def _rows_by_course(path: Path, encoding: str) -> dict[str, list[Row]]:
    synonyms = {**SYNONYMS, "course": ("course_id", "context_id")}
    by_course = defaultdict(list)
    required = ("course", "start", "end")
    for row in read_table(path, required, ("day",), encoding=encoding, synonyms=synonyms, ids=("course",)):
        if not row["course"]:
            raise LectorError(f"{path}, line {row.line}: {row.problem or 'the course is empty'}.")
        by_course[course_id(row["course"])].append(row)
    return by_course
