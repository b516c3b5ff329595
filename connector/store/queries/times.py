"""Slide times and topic times as people see them, read one day at a time so that any amount fits."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from sqlalchemy import Connection, Table, func, select

from lector.adapters.xapi.agents import display
from lector.connector.store.days import day_date, in_class_flag
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.queries.matrix import stored_decks, topic_phrases
from lector.connector.store.schema.events import learners
from lector.connector.store.schema.times import slide_times, topic_times
from lector.scoring.reading.events import SECOND

_SERIES = (topic_times.c.day, topic_times.c.learner, topic_times.c.topic, topic_times.c.in_class)
_TOTALS = select(*_SERIES, topic_times.c.time_us).where(topic_times.c.time_us > 0)


class SlideTime(NamedTuple):
    course: str
    learner: str
    material: str
    page: int | None
    day: date
    in_class: bool | None
    seconds: float


class TopicTime(NamedTuple):
    """An empty topic is unassigned time."""

    course: str
    learner: str
    topic: str
    day: date
    in_class: bool | None
    seconds: float


def slide_time_rows(db: Connection, course: StoredCourse) -> Iterator[SlideTime]:
    decks = stored_decks(db, course.number)
    for day, rows in _by_day(db, slide_times, course.number, "deck", "slide"):
        totals: Counter[tuple[str, str, bool, int, int]] = Counter()
        for learner, in_class, time_us, deck, slide in rows:
            page = decks[deck].page_of(slide)
            totals[learner, decks[deck].name, page is None, page or 0, in_class] += time_us
        for (learner, name, removed, page, in_class), time_us in sorted(totals.items()):
            place = (name, None if removed else page)
            yield SlideTime(
                course.id, display(learner), *place, day, in_class_flag(in_class), time_us / SECOND
            )


def topic_time_rows(db: Connection, course: StoredCourse) -> Iterator[TopicTime]:
    phrases = topic_phrases(db, course.number)
    for day, rows in _by_day(db, topic_times, course.number, "topic"):
        named = [(who, phrases.get(topic, ""), in_class, time_us) for who, in_class, time_us, topic in rows]
        for learner, phrase, in_class, time_us in sorted(named):
            yield TopicTime(
                course.id, display(learner), phrase, day, in_class_flag(in_class), time_us / SECOND
            )


class SeriesTotal(NamedTuple):
    """A row of `topic_times`, with the store's own numbers. Topic 0 is unassigned time."""

    day: int
    learner: int
    topic: int
    in_class: int
    time_us: int


def topic_times_of_days(
    db: Connection, course: int, days: Iterable[tuple[int, int]]
) -> Iterator[SeriesTotal]:
    """Yield the totals above zero of each (day, learner), with one query for each day."""
    for day, pairs in groupby(sorted(days), key=itemgetter(0)):
        theirs = topic_times.c.learner.in_(learner for _, learner in pairs)
        query = _TOTALS.filter_by(course=course, day=day).where(theirs).order_by(*_SERIES)
        yield from map(SeriesTotal._make, db.execute(query))


def _by_day(db: Connection, table: Table, course: int, *more: str) -> Iterator[tuple[date, Sequence[Any]]]:
    ours = table.c.course == course
    query = select(learners.c.key, table.c.in_class, table.c.time_us, *(table.c[name] for name in more))
    query = query.join_from(table, learners, learners.c.id == table.c.learner).where(
        ours, table.c.time_us > 0
    )
    day = db.scalar(select(func.min(table.c.day)).where(ours))
    while day is not None:
        yield day_date(day), db.execute(query.where(table.c.day == day)).all()
        day = db.scalar(select(func.min(table.c.day)).where(ours, table.c.day > day))
