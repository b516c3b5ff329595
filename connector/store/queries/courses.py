"""Lists and finds the courses in the store."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, bindparam, select, true

from lector.adapters.materials.files import course_id
from lector.connector.store.course_cache import read_calendar
from lector.connector.store.prepared import PreparedQuery
from lector.connector.store.schema.courses import courses
from lector.scoring.calendar import Calendar
from lector.scoring.errors import LectorError, UsageError

_LISTED = 20
_COURSES = select(*courses.c["id", "iri", "title", "language", "ids", "calendar", "version"])
_BY_NUMBER = PreparedQuery(_COURSES.filter_by(id=bindparam("number")))


@dataclass(frozen=True, slots=True)
class StoredCourse:
    """A course in the store. `number` is its surrogate id, `id` its IRI, and `version` its newest matrix."""

    number: int
    id: str
    title: str
    language: str | None
    ids: tuple[str, ...]
    calendar: Calendar
    version: int


def all_courses(db: Connection, where: ColumnElement[bool] = true()) -> list[StoredCourse]:
    return [_course(row) for row in db.execute(_COURSES.where(where).order_by(courses.c.iri))]


def course_by_number(db: Connection, number: int) -> StoredCourse | None:
    return _course(row) if (row := _BY_NUMBER.first(db, number=number)) else None


def find_course(db: Connection, name: str | None) -> StoredCourse:
    """Find the course with this id or title, or the only course if no name is given. Raises UsageError."""
    known = all_courses(db)
    if not known:
        raise LectorError("the store holds no course yet; `lector process` and `lector run` add them")
    found = known if name is None else _named(known, name)
    if len(found) == 1:
        return found[0]
    problem = "several courses fit" if found else f"no course is called {name}"
    choices = ", ".join(course.id for course in (found or known)[:_LISTED])
    raise UsageError(f"{problem}; give --course with one of: {choices}")


def chosen_courses(db: Connection, name: str | None) -> list[StoredCourse]:
    """Return the named course, or all courses if no name is given."""
    return all_courses(db) if name is None else [find_course(db, name)]


def _course(row: Any) -> StoredCourse:
    calendar = read_calendar(row.calendar)
    return StoredCourse(row.id, row.iri, row.title, row.language, tuple(row.ids), calendar, row.version)


def _named(known: list[StoredCourse], name: str) -> list[StoredCourse]:
    return (
        [course for course in known if course.id in (name, course_id(name))]
        or [course for course in known if name in course.ids]
        or [course for course in known if course.title.casefold() == name.casefold()]
    )
