"""Selects the students and the days that a page is about."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import wraps
from operator import attrgetter
from typing import Concatenate, ParamSpec, TypeVar, cast

import numpy as np
from sqlalchemy import ColumnElement, Connection, Table, func, select

from lector.connector.analytics.figure_cache import Figures, new_figures
from lector.connector.analytics.roster import OwnGroups, Student, within
from lector.connector.store.database import now_us
from lector.connector.store.days import day_date, day_number
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.schema.events import learners
from lector.connector.store.schema.times import changes, slide_times, topic_times
from lector.scoring.arrays import Ints
from lector.scoring.reading.events import SECOND

_MOST_WEEKS = 160

_More = ParamSpec("_More")
_Value = TypeVar("_Value")


@dataclass(frozen=True, slots=True)
class Week:
    number: int
    first: date
    last: date


@dataclass(frozen=True, slots=True, eq=False)
class Scope:
    """The named students of `group`, or of the whole class, in one `week`, or in all weeks if it is None."""

    course: StoredCourse
    weeks: tuple[Week, ...]
    week: Week | None
    groups: tuple[str, ...]
    group: str
    students: dict[int, Student]
    """By number, in the order of their names. Arrays about a scope have their students in this order."""
    visible: tuple[Student, ...]
    """All the students whom the page may show, in whichever group."""
    own: OwnGroups | None
    figures: Figures
    places: Ints
    """Where each of `students` stands in `figures.students`."""

    def covers(self, times: Table) -> ColumnElement[bool]:
        ours = times.c.course == self.course.number
        if self.week is None:
            return ours
        return ours & times.c.day.between(day_number(self.week.first), day_number(self.week.last))


def shared(
    compute: Callable[Concatenate[Connection, Scope, _More], _Value],
) -> Callable[Concatenate[Connection, Scope, _More], _Value]:
    """Let equal calls share one result while the scope's figures last. Further arguments must be hashable."""

    @wraps(compute)
    def kept(db: Connection, scope: Scope, /, *more: _More.args, **named: _More.kwargs) -> _Value:
        key = cast(Hashable, (compute, scope.own, scope.week, scope.group, more, *named.items()))
        return scope.figures.get(key, lambda: compute(db, scope, *more, **named))

    return kept


def scope_of(
    db: Connection,
    course: StoredCourse,
    own: OwnGroups | None,
    week: int = 0,
    group: str = "",
    figures: Figures | None = None,
) -> Scope:
    """Build a scope within a teacher's `own` groups, or within the whole class if that is None.

    A week or group that is not on offer is ignored, as the page's filters show.
    """
    known = figures or new_figures(db, course)
    scope = whole = known.get((Scope, own), lambda: _whole(db, course, own, known))
    if group in whole.groups:
        scope = known.get((Scope, own, group), lambda: _of_group(whole, group))
    return replace(scope, week=next((one for one in whole.weeks if one.number == week), None))


def _whole(db: Connection, course: StoredCourse, own: OwnGroups | None, figures: Figures) -> Scope:
    everyone = tuple(sorted(_named(within(figures.students, own)), key=_by_name))
    groups = tuple(sorted({name for student in everyone for name in student.groups}))
    place = {student.number: place for place, student in enumerate(figures.students)}
    places = np.array([place[student.number] for student in everyone], dtype=np.int64)
    students = {student.number: student for student in everyone}
    return Scope(course, _weeks(db, course), None, groups, "", students, everyone, own, figures, places)


def _of_group(whole: Scope, group: str) -> Scope:
    students = {student.number: student for student in whole.visible if group in student.groups}
    places = whole.places[[number in students for number in whole.students]]
    return replace(whole, group=group, students=students, places=places)


def _named(students: Sequence[Student]) -> list[Student]:
    """Give everybody a name that no other has, by adding to it as much of their identifier as that takes."""
    names = [student.name or student.learner for student in students]
    for detail in (attrgetter("learner"), attrgetter("key")):
        keys = list(map(folded, names))
        uses = Counter(keys)
        names = [
            name if uses[key] == 1 else f"{one.name or one.learner} ({detail(one)})"
            for one, name, key in zip(students, names, keys, strict=True)
        ]
    return [
        one if one.name == name else replace(one, name=name)
        for one, name in zip(students, names, strict=True)
    ]


def folded(name: str) -> str:
    """Return a name without the case, width and spaces that nobody would notice or type."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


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


def _by_name(student: Student) -> tuple[str, str]:
    """Return a sort key that puts Moodle's user 9 before its user 10."""
    return student.name.zfill(20) if student.name.isdigit() else student.name.casefold(), student.key


def own_seconds(db: Connection, scope: Scope, learner: int) -> dict[int, float]:
    """Return one learner's seconds by topic. Naming the learner's days avoids a scan of the class."""
    days = select(changes.c.day).filter_by(course=scope.course.number, learner=learner)
    theirs = (scope.covers(topic_times), topic_times.c.day.in_(days), topic_times.c.learner == learner)
    query = select(topic_times.c.topic, func.sum(topic_times.c.time_us)).where(*theirs)
    rows = db.execute(query.group_by(topic_times.c.topic))
    return {topic: int(time_us) / SECOND for topic, time_us in rows if time_us}
