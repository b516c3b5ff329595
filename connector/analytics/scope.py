"""Which students and which days a page is about."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

from sqlalchemy import ColumnElement, Connection, Table, exists, func, select

from lector.connector.analytics.roster import Student, people
from lector.connector.store.database import now_us
from lector.connector.store.days import day_date, day_number
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.schema.events import learners
from lector.connector.store.schema.times import changes, slide_times, topic_times

_MOST_WEEKS = 160


@dataclass(frozen=True, slots=True)
class Week:
    number: int
    first: date
    last: date


@dataclass(frozen=True, slots=True)
class Scope:
    """`students` are those of `group`, or all. Each has a name. Without a `week`, all reading counts."""

    course: StoredCourse
    weeks: tuple[Week, ...]
    week: Week | None
    groups: tuple[str, ...]
    group: str
    students: dict[int, Student]

    def covers(self, times: Table) -> ColumnElement[bool]:
        ours = times.c.course == self.course.number
        if self.week is None:
            return ours
        return ours & times.c.day.between(day_number(self.week.first), day_number(self.week.last))


def scope_of(db: Connection, course: StoredCourse, week: int = 0, group: str = "") -> Scope:
    """A week or group that the course does not have gives the whole, and the page's filters say so."""
    weeks, everyone = _weeks(db, course), _class(db, course.number)
    groups = tuple(sorted({name for student in everyone for name in student.groups}))
    group = group if group in groups else ""
    chosen = {student.number: student for student in everyone if not group or group in student.groups}
    return Scope(
        course, weeks, next((one for one in weeks if one.number == week), None), groups, group, chosen
    )


def canonical_number(db: Connection, identifier: int) -> int:
    return db.scalar(select(learners.c.canonical).filter_by(id=identifier)) or identifier


def _weeks(db: Connection, course: StoredCourse) -> tuple[Week, ...]:
    ends = (select(end(slide_times.c.day)).filter_by(course=course.number) for end in (func.min, func.max))
    first_read, last_read = (None if day is None else day_date(day) for day in map(db.scalar, ends))
    calendar = course.calendar
    if not (first := calendar.first_day or first_read):
        return ()
    today = calendar.day_of(now_us(db))
    last = max(last_read or first, min(calendar.last_day, today) if calendar.last_day else first)
    count = (last - first).days // 7 + 1
    numbers = range(max(count - _MOST_WEEKS, 0), count)
    return tuple(Week(n + 1, first + timedelta(weeks=n), first + timedelta(6, weeks=n)) for n in numbers)


def _class(db: Connection, course: int) -> list[Student]:
    """The roster's students, also those who never read, and whoever else has time; by name."""
    same_day = (topic_times.c[name] == changes.c[name] for name in ("course", "day", "learner"))
    has_time = exists().where(*same_day, topic_times.c.time_us > 0)
    readers = set(
        db.scalars(select(changes.c.learner).where(changes.c.course == course, has_time).distinct())
    )
    students = [
        one for one in people(db, course) if not one.teacher and (one.enrolled or one.number in readers)
    ]
    return sorted((replace(one, name=one.name or one.learner) for one in students), key=_by_name)


def _by_name(student: Student) -> tuple[str, str]:
    """Moodle's user 9 comes before its user 10."""
    return student.name.zfill(20) if student.name.isdigit() else student.name.casefold(), student.key
