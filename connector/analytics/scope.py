"""Selects the students and the days that a page is about, and sums their reading time."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from statistics import median

from sqlalchemy import ColumnElement, Connection, Table, func, select

from lector.connector.analytics.roster import OwnGroups, Student, students_of
from lector.connector.store.database import now_us
from lector.connector.store.days import day_date, day_number
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.schema.events import learners
from lector.connector.store.schema.times import changes, slide_times, topic_times
from lector.scoring.reading.events import SECOND

_MOST_WEEKS = 160


@dataclass(frozen=True, slots=True)
class Week:
    number: int
    first: date
    last: date


@dataclass(frozen=True, slots=True)
class Scope:
    """The named students of `group`, or of the whole class, in one `week`, or in all weeks if it is None."""

    course: StoredCourse
    weeks: tuple[Week, ...]
    week: Week | None
    groups: tuple[str, ...]
    group: str
    students: dict[int, Student]
    visible: tuple[Student, ...]
    """All the students whom the page may show, in whichever group."""

    def covers(self, times: Table) -> ColumnElement[bool]:
        ours = times.c.course == self.course.number
        if self.week is None:
            return ours
        return ours & times.c.day.between(day_number(self.week.first), day_number(self.week.last))


def scope_of(
    db: Connection, course: StoredCourse, own: OwnGroups | None, week: int = 0, group: str = ""
) -> Scope:
    """Build a scope within a teacher's `own` groups, or within the whole class if that is None.

    A week or group that is not on offer is ignored, as the page's filters show.
    """
    named = (replace(one, name=one.name or one.learner) for one in students_of(db, course.number, own))
    weeks, everyone = _weeks(db, course), tuple(sorted(named, key=_by_name))
    groups = tuple(sorted({name for student in everyone for name in student.groups}))
    group = group if group in groups else ""
    chosen = {student.number: student for student in everyone if not group or group in student.groups}
    period = next((one for one in weeks if one.number == week), None)
    return Scope(course, weeks, period, groups, group, chosen, everyone)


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


def topic_seconds(db: Connection, scope: Scope) -> dict[int, dict[int, float]]:
    """Return the seconds by student and then by topic, for every student. Topic 0 is unassigned time."""
    keys = (topic_times.c.learner, topic_times.c.topic)
    query = select(*keys, func.sum(topic_times.c.time_us)).where(scope.covers(topic_times)).group_by(*keys)
    seconds: dict[int, dict[int, float]] = {number: {} for number in scope.students}
    for learner, topic, time_us in db.execute(query).all():
        if time_us and learner in seconds:
            seconds[learner][topic] = int(time_us) / SECOND
    return seconds


def own_seconds(db: Connection, scope: Scope, learner: int) -> dict[int, float]:
    """Return one learner's seconds by topic. Naming the learner's days avoids a scan of the class."""
    days = select(changes.c.day).filter_by(course=scope.course.number, learner=learner)
    theirs = (scope.covers(topic_times), topic_times.c.day.in_(days), topic_times.c.learner == learner)
    query = select(topic_times.c.topic, func.sum(topic_times.c.time_us)).where(*theirs)
    rows = db.execute(query.group_by(topic_times.c.topic))
    return {topic: int(time_us) / SECOND for topic, time_us in rows if time_us}


def slide_seconds(
    db: Connection, scope: Scope, decks: Collection[int]
) -> dict[tuple[int, int], dict[int, float]]:
    """Return the seconds by (deck, slide) and then by student, for the students who saw the slide."""
    keys = (slide_times.c.deck, slide_times.c.slide, slide_times.c.learner)
    query = select(*keys, func.sum(slide_times.c.time_us)).where(scope.covers(slide_times)).group_by(*keys)
    seconds: dict[tuple[int, int], dict[int, float]] = {}
    for deck, slide, learner, time_us in db.execute(query.where(slide_times.c.deck.in_(decks))).all():
        if time_us and learner in scope.students:
            seconds.setdefault((deck, slide), {})[learner] = int(time_us) / SECOND
    return seconds


def median_on(topic: int, students: Iterable[Mapping[int, float]]) -> float:
    """Return the median time on a topic. A student without time on it counts as zero."""
    return middle(times.get(topic, 0) for times in students)


def middle(values: Iterable[float]) -> float:
    return median(list(values) or [0])
