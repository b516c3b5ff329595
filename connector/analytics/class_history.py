"""Loads all that early warning knows of a class, and gives it as it stood on any day."""

from collections.abc import Sequence

import numpy as np
from sqlalchemy import Connection

from lector.connector.analytics.data_quality import end_us
from lector.connector.analytics.reading_arrays import ClassReading
from lector.connector.analytics.roster import Student
from lector.connector.store.days import day_date
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.schema.times import topic_times
from lector.scoring.risk.coursework import TaskHistory
from lector.scoring.risk.snapshot import RECENT_DAYS, ClassSnapshot

# Anything older is put on this day, so that one stray timestamp cannot make the arrays huge.
_MOST_DAYS = 1000


class ClassHistory:
    """A class's reading, other actions and tasks, with a row for each of `students`."""

    def __init__(self, db: Connection, course: StoredCourse, students: Sequence[Student]) -> None:
        self.reading = ClassReading(db, course.number, students)
        self._calendar, self._size = course.calendar, len(students)
        self._actions = np.zeros((3, 0), dtype=np.int64)
        none = np.zeros(0, dtype=np.int64)
        self._tasks = TaskHistory(len(students), np.zeros(0), none, none, none, none > 0, np.zeros(0))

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
            self.reading.seconds(topic_times.c.day <= day)[:, :-1],
            daily,
            np.bincount(rows, visits, self._size).astype(float),
            np.bincount(rows, slides, self._size).astype(float),
            actions,
            self._tasks.until(min(now_us, end_us(self._calendar, day_date(day)))),
        )
