"""What a student's page takes from the class. Only medians and advice leave it."""

import threading
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection

from lector.connector.analytics.at_risk import class_of
from lector.connector.analytics.review import Reviewer
from lector.connector.analytics.scope import Scope, scope_of
from lector.connector.analytics.scope_times import median_on, middle, topic_seconds
from lector.connector.store.queries.courses import StoredCourse
from lector.scoring.review.advice import SMALLEST_CLASS

_LARGE_CLASS = 100
_KEPT = timedelta(minutes=2)


@dataclass(frozen=True, slots=True)
class ClassMedians:
    """The medians are among those who read in the scope's period, and None where these are too few."""

    scope: Scope
    reviewer: Reviewer
    medians: dict[int, float] | None
    median_total: float | None
    made: datetime


class ClassMedianCache:
    """A large class is launched all at once when its lecture starts, so it is read only now and then."""

    def __init__(self) -> None:
        self._locks: dict[int, threading.Lock] = defaultdict(threading.Lock)
        self._kept: dict[tuple[int, int, int], ClassMedians] = {}

    def of(self, db: Connection, course: StoredCourse, week: int) -> ClassMedians:
        """For any thread."""
        with self._locks[course.number]:
            self._kept = {
                key: one for key, one in self._kept.copy().items() if datetime.now(UTC) - one.made < _KEPT
            }
            if kept := self._kept.get((course.number, course.version, week)):
                return kept
            made = _compare(db, course, week)
            if len(made.scope.students) >= _LARGE_CLASS:
                self._kept[
                    course.number, course.version, made.scope.week.number if made.scope.week else 0
                ] = made
            return made


def _compare(db: Connection, course: StoredCourse, week: int) -> ClassMedians:
    scope, reviewer = scope_of(db, course, week), Reviewer(db, course)
    seconds = topic_seconds(db, scope)
    readers = [times for one in class_of(list(scope.students.values())) if (times := seconds[one.number])]
    if len(readers) < SMALLEST_CLASS:
        return ClassMedians(scope, reviewer, None, None, datetime.now(UTC))
    medians = {topic: median_on(topic, readers) for topic in set().union(*readers)}
    return ClassMedians(scope, reviewer, medians, middle(sum(t.values()) for t in readers), datetime.now(UTC))
