"""Loads a class's reading as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Select, and_, func, select

from lector.connector.analytics.roster import Student
from lector.connector.store.columns import Places, columns_by_day
from lector.connector.store.days import day_number
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.schema.courses import topics
from lector.connector.store.schema.times import slide_times, topic_times
from lector.scoring.arrays import Floats, Ints
from lector.scoring.reading.events import SECOND


@dataclass(frozen=True, slots=True)
class Semester:
    """Holds two day numbers: the first day of week 1, and the last day of the course that has reading."""

    first: int
    last: int

    @property
    def weeks(self) -> range:
        return range(1, self.week_of(self.last) + 1)

    def week_of(self, day: int) -> int:
        return (day - self.first) // 7 + 1

    def days_of(self, week: int) -> tuple[int, int]:
        return self.first + 7 * week - 7, self.first + 7 * week - 1


def semester_of(db: Connection, course: StoredCourse) -> Semester | None:
    """Return the course's semester, or None if nothing was read."""
    calendar, day = course.calendar, slide_times.c.day
    ours = (slide_times.c.course == course.number) & (day <= day_number(calendar.last_day or date.max))
    first, last = (db.scalar(select(edge(day)).where(ours)) for edge in (func.min, func.max))
    if first is None:
        return None
    return Semester(day_number(calendar.first_day) if calendar.first_day else first, last)


class ClassReading:
    """Loads arrays with a row for each of `students` and a column for each topic that the course ever had."""

    def __init__(self, db: Connection, course: int, students: Sequence[Student]) -> None:
        self._db, self._course = db, course
        self._row_of = Places([student.number for student in students])
        found = db.execute(select(topics).filter_by(course=course).order_by(topics.c.key)).all()
        self.topics = tuple(row.phrase for row in found)
        self.keys = tuple(row.key for row in found)
        self.numbers = [row.id for row in found]
        self._column_of = Places(self.numbers)

    def seconds(self, *where: ColumnElement[bool]) -> Floats:
        """Sum the `topic_times` rows that meet `where`, as students x topics. Unassigned time comes last."""
        table = np.zeros((self._row_of.count + 1, len(self.topics) + 1), dtype=np.int64)
        ours = and_(topic_times.c.course == self._course, *where)
        wanted = topic_times.c["learner", "topic", "time_us"]
        for _, (learner, topic, time_us) in columns_by_day(self._db, topic_times, ours, *wanted):
            np.add.at(
                table.reshape(-1), self._row_of(learner) * table.shape[1] + self._column_of(topic), time_us
            )
        return table[:-1] / SECOND

    def by_day(self, until_day: int) -> tuple[Ints, Ints, Floats, Ints, Ints]:
        """Return the row, day, seconds, visits and distinct slides of each learner's days up to one."""
        times = slide_times.c
        ours = (times.course == self._course, times.day <= until_day)
        sums = (func.sum(times.time_us), func.sum(times.visits), func.count())
        query = select(times.learner, times.day, *sums).where(*ours).group_by(times.day, times.learner)
        rows, days, time_us, visits, slides = self._fetch(query)
        return rows, days, time_us / SECOND, visits, slides

    def decks_read(self, until_day: int) -> Ints:
        """Return in how many decks each student has time by the end of a day."""
        times = slide_times.c
        query = select(times.learner, func.count(times.deck.distinct())).group_by(times.learner)
        rows, decks = self._fetch(query.where(times.course == self._course, times.day <= until_day))
        return np.bincount(rows, decks, self._row_of.count).astype(np.int64)

    def _fetch(self, query: Select[*tuple[Any, ...]]) -> list[Ints]:
        """Return a query's columns. The first, a learner, becomes a row index; other learners are dropped."""
        values = np.fromiter(map(int, chain.from_iterable(self._db.execute(query))), dtype=np.int64)
        table = values.reshape(-1, len(query.selected_columns))
        table[:, 0] = self._row_of(table[:, 0])
        return list(table[table[:, 0] < self._row_of.count].T)
