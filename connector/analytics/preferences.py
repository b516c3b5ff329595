"""Relative reading time for each learner and week, in and out of class."""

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
    """`topics` are (number, seconds, share). Number 0 is unassigned time, so the shares add up to 1."""

    learner: int
    week: int
    in_class: int
    seconds: float
    topics: list[tuple[int, float, float]]


def weeks_read(db: Connection, course: int, term: Semester) -> list[int]:
    """Reading from before the course's first day falls in week 0 or earlier."""
    days = db.scalars(select(topic_times.c.day).filter_by(course=course).distinct())
    return sorted({term.week_of(day) for day in days})


def week_preferences(
    db: Connection, course: int, term: Semester, week: int, from_learner: int = 0
) -> Iterator[Preference]:
    """In the order of the learners' numbers."""
    times = topic_times.c
    series = (times.learner, times.in_class, times.topic)
    query = select(*series, func.sum(times.time_us)).group_by(*series).order_by(*series)
    query = query.where(times.course == course, times.day.between(*term.days_of(week)))
    rows = db.execute(query.where(times.time_us > 0, times.learner >= from_learner)).all()
    for (learner, in_class), theirs in groupby(rows, key=lambda row: row[:2]):
        amounts = [(topic, int(time_us)) for _, _, topic, time_us in theirs]
        total_us = sum(time_us for _, time_us in amounts)
        topics = [(topic, time_us / SECOND, time_us / total_us) for topic, time_us in amounts]
        yield Preference(learner, week, in_class, total_us / SECOND, topics)


def preference_rows(db: Connection, course: StoredCourse) -> Iterator[tuple[object, ...]]:
    """Under COLUMNS."""
    if (term := semester_of(db, course)) is None:
        return
    phrases = topic_phrases(db, course.number)
    names = {student.number: student.learner for student in people(db, course.number)}
    for week in weeks_read(db, course.number, term):
        found = week_preferences(db, course.number, term, week)
        for one in sorted(found, key=lambda one: (names[one.learner], one.in_class)):
            head = (course.id, names[one.learner], week, in_class_flag(one.in_class))
            named = [(phrases.get(topic, ""), *amounts) for topic, *amounts in one.topics]
            yield from ((*head, *rest) for rest in sorted(named))
