"""Seconds for each student of a scope, also for those who have none."""

from collections.abc import Collection, Hashable, Iterable, Mapping
from statistics import median
from typing import TypeVar

from sqlalchemy import Connection, func, select

from lector.connector.analytics.scope import Scope
from lector.connector.store.schema.times import changes, slide_times, topic_times
from lector.scoring.reading.events import SECOND

_Key = TypeVar("_Key", bound=Hashable)


def topic_seconds(db: Connection, scope: Scope) -> dict[int, dict[int, float]]:
    """By student, then by topic. Topic 0 is unassigned time."""
    keys = (topic_times.c.learner, topic_times.c.topic)
    query = select(*keys, func.sum(topic_times.c.time_us)).where(scope.covers(topic_times)).group_by(*keys)
    seconds: dict[int, dict[int, float]] = {number: {} for number in scope.students}
    for learner, topic, time_us in db.execute(query).all():
        if time_us and learner in seconds:
            seconds[learner][topic] = int(time_us) / SECOND
    return seconds


def own_seconds(db: Connection, scope: Scope, learner: int) -> dict[int, float]:
    """By topic. Naming the learner's days spares a scan of the class."""
    days = select(changes.c.day).filter_by(course=scope.course.number, learner=learner)
    theirs = (scope.covers(topic_times), topic_times.c.day.in_(days), topic_times.c.learner == learner)
    query = select(topic_times.c.topic, func.sum(topic_times.c.time_us)).where(*theirs)
    return {
        topic: int(time_us) / SECOND
        for topic, time_us in db.execute(query.group_by(topic_times.c.topic))
        if time_us
    }


def slide_seconds(
    db: Connection, scope: Scope, decks: Collection[int]
) -> dict[tuple[int, int], dict[int, float]]:
    """By (deck, slide), then by student; only those who saw it."""
    keys = (slide_times.c.deck, slide_times.c.slide, slide_times.c.learner)
    query = select(*keys, func.sum(slide_times.c.time_us)).group_by(*keys)
    seconds: dict[tuple[int, int], dict[int, float]] = {}
    for deck, slide, learner, time_us in db.execute(
        query.where(scope.covers(slide_times), slide_times.c.deck.in_(decks))
    ).all():
        if time_us and learner in scope.students:
            seconds.setdefault((deck, slide), {})[learner] = int(time_us) / SECOND
    return seconds


def median_on(key: _Key, students: Iterable[Mapping[_Key, float]]) -> float:
    """A student without time on it counts as zero."""
    return middle(times.get(key, 0) for times in students)


def middle(values: Iterable[float]) -> float:
    return median(list(values) or [0])
