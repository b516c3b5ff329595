"""Computes what a student's page shows of the class, which is only medians and advice."""

import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection

from lector.connector.analytics.review import Reviewer
from lector.connector.analytics.roster import OwnGroups
from lector.connector.analytics.scope import Scope, median_on, middle, scope_of, topic_seconds
from lector.connector.analytics.topic_slides import PlacedTopic
from lector.connector.store.database import now_us
from lector.connector.store.queries.courses import StoredCourse
from lector.scoring.calendar import from_us
from lector.scoring.review.advice import SMALLEST_CLASS

_LARGE_CLASS = 100
_KEPT = timedelta(minutes=2)


@dataclass(frozen=True, slots=True)
class ClassMedians:
    """Holds the medians among those who read in the scope's period, or None if they are too few."""

    scope: Scope
    reviewer: Reviewer
    medians: dict[int, float] | None
    median_total: float | None
    made: datetime

    def topics_for(self, own: Mapping[int, float], topics: Sequence[PlacedTopic]) -> list[PlacedTopic]:
        """Return the topics to show to a student with these seconds, those that the class read most first."""
        medians = self.medians or {}
        # A topic that appears only in a withheld deck would reveal what that deck is about.
        shown = [t for t in topics if t.number in own or (t.places and medians.get(t.number))]
        return sorted(shown, key=lambda topic: (-medians.get(topic.number, 0), -own.get(topic.number, 0)))


class ClassMedianCache:
    """Keeps the medians of large classes briefly, as all their students arrive when a lecture starts."""

    def __init__(self) -> None:
        self._locks: dict[int, threading.Lock] = defaultdict(threading.Lock)
        self._kept: dict[tuple[int, int, int], ClassMedians] = {}

    def of(self, db: Connection, course: StoredCourse, own: OwnGroups | None, week: int) -> ClassMedians:
        """Return a week's medians, of the class or of a teacher's `own` groups. Any thread may call this."""
        if own is not None:
            return _compare(db, course, own, week)
        with self._locks[course.number]:
            oldest = from_us(now_us(db)) - _KEPT
            self._kept = {key: one for key, one in self._kept.copy().items() if one.made > oldest}
            if kept := self._kept.get((course.number, course.version, week)):
                return kept
            made = _compare(db, course, None, week)
            if len(made.scope.students) >= _LARGE_CLASS:
                self._kept[course.number, course.version, week if made.scope.week else 0] = made
            return made


def _compare(db: Connection, course: StoredCourse, own: OwnGroups | None, week: int) -> ClassMedians:
    scope, reviewer = scope_of(db, course, own, week), Reviewer(db, course, own=own)
    seconds, now = topic_seconds(db, scope), from_us(now_us(db))
    read = list(filter(None, seconds.values()))
    if len(read) < SMALLEST_CLASS:
        return ClassMedians(scope, reviewer, None, None, now)
    medians = {topic: median_on(topic, read) for topic in set().union(*read)}
    return ClassMedians(scope, reviewer, medians, middle(sum(t.values()) for t in read), now)
