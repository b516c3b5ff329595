"""Reads slide times and topic times, a day or a page at a time so that any amount fits in memory."""

from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator, Sequence
from datetime import date
from itertools import groupby
from typing import Any, NamedTuple

from sqlalchemy import BigInteger, ColumnElement, Connection, Select, Table, func, literal, select, tuple_

from lector.adapters.xapi.agents import display
from lector.connector.store.days import day_date, in_class_flag
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.queries.matrix import stored_decks, topic_phrases
from lector.connector.store.schema.events import learners
from lector.connector.store.schema.times import changes, slide_times, topic_times
from lector.scoring.reading.events import SECOND

_Query = Select[*tuple[Any, ...]]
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
    """A row of the export of topic times. An empty topic is unassigned time."""

    course: str
    learner: str
    topic: str
    day: date
    in_class: bool | None
    seconds: float


class SeriesTotal(NamedTuple):
    """A row of `topic_times`, with the store's own numbers. Topic 0 is unassigned time."""

    day: int
    learner: int
    topic: int
    in_class: int
    time_us: int


class DayChange(NamedTuple):
    change: int
    day: int
    learner: int


class PageQuery(NamedTuple):
    """Asks for up to `limit` rows of a course that sort after a key. None leaves a filter off."""

    course: int
    days: tuple[int, int] | None
    learners: Collection[int] | None
    after: tuple[int, ...] | None
    limit: int


def slide_time_rows(
    db: Connection, course: StoredCourse, only: Container[str] | None = None
) -> Iterator[SlideTime]:
    decks = stored_decks(db, course.number)
    for day, rows in rows_by_day(
        db, slide_times, course.number, only, slide_times.c.deck, slide_times.c.slide
    ):
        totals: Counter[tuple[str, str, bool, int, int]] = Counter()
        for row in rows:
            page = decks[row.deck].page_of(row.slide)
            totals[row.key, decks[row.deck].material, page is None, page or 0, row.in_class] += row.time_us
        for (who, name, removed, page, in_class), time_us in sorted(totals.items()):
            place = (name, None if removed else page)
            yield SlideTime(course.id, display(who), *place, day, in_class_flag(in_class), time_us / SECOND)


def topic_time_rows(
    db: Connection, course: StoredCourse, only: Container[str] | None = None
) -> Iterator[TopicTime]:
    phrases = topic_phrases(db, course.number)
    for day, rows in rows_by_day(db, topic_times, course.number, only, topic_times.c.topic):
        named = [(row.key, phrases.get(row.topic, ""), row.in_class, row.time_us) for row in rows]
        for who, phrase, in_class, time_us in sorted(named):
            yield TopicTime(course.id, display(who), phrase, day, in_class_flag(in_class), time_us / SECOND)


def series_totals(db: Connection, page: PageQuery) -> list[SeriesTotal]:
    return list(map(SeriesTotal._make, db.execute(_paged(_TOTALS, topic_times, _SERIES, page))))


def day_changes(db: Connection, page: PageQuery) -> list[DayChange]:
    order = (changes.c.change, changes.c.day, changes.c.learner)
    return list(map(DayChange._make, db.execute(_paged(select(*order), changes, order, page))))


def changed_totals(db: Connection, course: int, changed: Iterable[DayChange]) -> Iterator[SeriesTotal]:
    """Yield the totals above zero of these learner-days, with one query for each day."""
    for day, same_day in groupby(sorted(changed, key=lambda one: one.day), key=lambda one: one.day):
        theirs = topic_times.c.learner.in_([one.learner for one in same_day])
        query = _TOTALS.filter_by(course=course, day=day).where(theirs).order_by(*_SERIES)
        yield from map(SeriesTotal._make, db.execute(query))


def _paged(query: _Query, table: Table, order: Sequence[ColumnElement[int]], page: PageQuery) -> _Query:
    if page.days is not None:
        query = query.where(table.c.day.between(*page.days))
    if page.learners is not None:
        query = query.where(table.c.learner.in_(page.learners))
    if page.after:
        query = query.where(tuple_(*order) > tuple_(*(literal(part, BigInteger) for part in page.after)))
    return query.where(table.c.course == page.course).order_by(*order).limit(page.limit)


def rows_by_day(
    db: Connection, table: Table, course: int, only: Container[str] | None, *more: ColumnElement[int]
) -> Iterator[tuple[date, Sequence[Any]]]:
    """Yield each day's rows, of everybody or of `only` the learners with these canonical identifiers."""
    ours = table.c.course == course
    query = select(learners.c.key, table.c.in_class, table.c.time_us, *more).where(ours, table.c.time_us > 0)
    query = query.join_from(table, learners, learners.c.id == table.c.learner)
    day = db.scalar(select(func.min(table.c.day)).where(ours))
    while day is not None:
        rows = db.execute(query.where(table.c.day == day))
        yield day_date(day), [row for row in rows if only is None or row.key in only]
        day = db.scalar(select(func.min(table.c.day)).where(ours, table.c.day > day))
