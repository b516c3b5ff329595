"""Loads all that early warning knows of a class, and gives it as it stood on any day."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np
from sqlalchemy import Connection, func, select

from lector.connector.analytics.data_quality import end_us
from lector.connector.analytics.reading_arrays import ClassReading, Semester, semester_of
from lector.connector.analytics.roster import Student
from lector.connector.store.columns import Places
from lector.connector.store.days import day_date, day_number
from lector.connector.store.queries.activity import (
    Result,
    course_tasks,
    daily_activity,
    last_action_us,
)
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.schema.courses import versions
from lector.connector.store.schema.times import slide_times, topic_times
from lector.scoring.risk.coursework import TaskHistory
from lector.scoring.risk.snapshot import RECENT_DAYS, ClassSnapshot

# Anything older is put on this day, so that one stray timestamp cannot make the arrays huge.
_MOST_DAYS = 1000


class ClassHistory:
    """A class's reading, other actions and tasks, with a row for each of `students`.

    `semester` ends with the last reading or action, and is None if there has been neither.
    """

    def __init__(self, db: Connection, course: StoredCourse, students: Sequence[Student]) -> None:
        self.reading = ClassReading(db, course.number, students)
        self._db, self._course, self._size = db, course, len(students)
        row_of = Places([student.number for student in students])
        learner, day, count = daily_activity(db, course).T
        kept = (row_of(learner) < self._size) & (day <= day_number(course.calendar.last_day or date.max))
        self._actions = np.array([row_of(learner), day, count])[:, kept]
        self._tasks = _task_history(db, course, {student.number: row for row, student in enumerate(students)})
        self.semester = _semester(db, course, np.unique(day[kept]).tolist())
        newest = db.scalar(select(versions.c.topics).filter_by(course=course.number, number=course.version))
        self._taught = np.isin(self.reading.numbers, [topic for topic, *_ in newest or ()])

    def newest_us(self, semester: Semester) -> int:
        """Return the time of the semester's last reading or action."""
        course, day = self._course, semester.last
        read = select(func.max(slide_times.c.end_us)).filter_by(course=course.number, day=day)
        start_us, to_us = (end_us(course.calendar, day_date(one)) for one in (day - 1, day))
        # A finalised day has no times.
        return max(self._db.scalar(read) or 0, last_action_us(self._db, course, start_us, to_us)) or to_us

    def snapshot(self, day: int, now_us: int) -> ClassSnapshot:
        """Return the class at the end of a day, or now if that is sooner. Nothing later has any effect."""
        rows, days, seconds, visits, slides = self.reading.by_day(day)
        acted = self._actions[:, self._actions[1] <= day]
        oldest = min(days.min(initial=day - RECENT_DAYS), acted[1].min(initial=day))
        start = max(int(oldest), day - _MOST_DAYS)
        daily, actions = np.zeros((2, self._size, day - start + 1))
        np.add.at(daily, (rows, (days - start).clip(0)), seconds)
        np.add.at(actions, (acted[0], (acted[1] - start).clip(0)), acted[2])
        return ClassSnapshot(
            self.reading.topics,
            self.reading.keys,
            self._taught,
            self.reading.seconds(topic_times.c.day <= day)[:, :-1],
            daily,
            np.bincount(rows, visits, self._size).astype(float),
            np.bincount(rows, slides, self._size).astype(float),
            actions,
            self._tasks.until(min(now_us, end_us(self._course.calendar, day_date(day)))),
        )


def _semester(db: Connection, course: StoredCourse, active_days: Sequence[int]) -> Semester | None:
    of_reading, first_day = semester_of(db, course), course.calendar.first_day
    if of_reading:
        return replace(of_reading, last=max([of_reading.last, *active_days]))
    if not active_days:
        return None
    return Semester(day_number(first_day) if first_day else min(active_days), max(active_days))


def _task_history(db: Connection, course: StoredCourse, rows: dict[int, int]) -> TaskHistory:
    tasks = course_tasks(db, course)
    found = [
        (column, one) for column, task in enumerate(tasks) for one in task.results if one.learner in rows
    ]
    places = np.array([(rows[one.learner], column, one.time_us) for column, one in found], dtype=np.int64)
    learners, columns, times_us = places.reshape(-1, 3).T
    return TaskHistory(
        len(rows),
        np.array([task.due_us or np.inf for task in tasks], dtype=float),
        learners,
        columns,
        times_us,
        np.array([one.handed_in for _, one in found], dtype=bool),
        np.array([_mark(one) for _, one in found], dtype=float),
    )


def _mark(result: Result) -> float:
    """Return the score, or else full marks for a success and none for a failure."""
    return next((float(one) for one in (result.score, result.success) if one is not None), np.nan)
