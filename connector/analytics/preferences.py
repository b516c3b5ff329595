"""Computes each learner's topic shares for each week, in and out of class."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from sqlalchemy import Connection, func, select

from lector.connector.analytics.reading_arrays import Semester, semester_of
from lector.connector.analytics.roster import people
from lector.connector.store.days import in_class_flag
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.queries.matrix import topic_phrases
from lector.connector.store.schema.times import topic_times
from lector.scoring.reading.events import SECOND

COLUMNS = ("course", "learner", "week", "in_class", "topic", "seconds", "share")


@dataclass(frozen=True, slots=True)
class Preference:
    """One learner's shares of a week. `topics` are (number, seconds, share); number 0 is unassigned time."""

    learner: int
    week: int
    in_class: int
    seconds: float
    topics: list[tuple[int, float, float]]


def weeks_read(db: Connection, course: int, semester: Semester) -> list[int]:
    """Return the weeks that have reading. Days before the course's first fall in week 0 or earlier."""
    days = db.scalars(select(topic_times.c.day).filter_by(course=course).distinct())
    return sorted({semester.week_of(day) for day in days})


def week_preferences(
    db: Connection, course: int, semester: Semester, week: int, from_learner: int = 0
) -> Iterator[Preference]:
    """Yield the topic shares of one week, in the order of the learners' numbers."""
    times = topic_times.c
    series = (times.learner, times.in_class, times.topic)
    query = select(*series, func.sum(times.time_us)).group_by(*series).order_by(*series)
    query = query.where(times.course == course, times.day.between(*semester.days_of(week)))
    rows = db.execute(query.where(times.time_us > 0, times.learner >= from_learner)).all()
    for (learner, in_class), theirs in groupby(rows, key=lambda row: (row.learner, row.in_class)):
        amounts = [(topic, int(time_us)) for _, _, topic, time_us in theirs]
        total_us = sum(time_us for _, time_us in amounts)
        topics = [(topic, time_us / SECOND, time_us / total_us) for topic, time_us in amounts]
        yield Preference(learner, week, in_class, total_us / SECOND, topics)


def period_preferences(
    db: Connection, course: StoredCourse, days: tuple[int, int], start: tuple[int, ...] | None
) -> Iterator[Preference]:
    """Yield the shares of the whole weeks that touch `days`, from `start` (week, learner, in_class)."""
    if (semester := semester_of(db, course)) is None:
        return
    first, last = map(semester.week_of, days)
    from_week, from_learner, _ = start or (first, 0, 0)
    for week in weeks_read(db, course.number, semester):
        if max(first, from_week) <= week <= last:
            yield from week_preferences(db, course.number, semester, week, from_learner * (week == from_week))


def preference_rows(db: Connection, course: StoredCourse) -> Iterator[tuple[object, ...]]:
    """Yield the rows of the export, whose header is COLUMNS."""
    if (semester := semester_of(db, course)) is None:
        return
    phrases = topic_phrases(db, course.number)
    names = {student.number: student.learner for student in people(db, course.number)}
    for week in weeks_read(db, course.number, semester):
        found = week_preferences(db, course.number, semester, week)
        for one in sorted(found, key=lambda one: (names[one.learner], one.in_class)):
            head = (course.id, names[one.learner], week, in_class_flag(one.in_class))
            named = [(phrases.get(topic, ""), *amounts) for topic, *amounts in one.topics]
            yield from ((*head, *rest) for rest in sorted(named))
