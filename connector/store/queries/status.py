"""Reads how the connector is doing, for `lector status`, the metrics, and the exports of failures."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime

from sqlalchemy import Connection, Table, func, select

from lector.connector.store.confirmed_time import LONGEST_STEP_US, confirmed_us
from lector.connector.store.database import now_us
from lector.connector.store.schema.courses import courses, decks, origins, versions
from lector.connector.store.schema.events import dirty, feeds, gaps, learners, rejects, set_aside
from lector.connector.store.schema.outbox import deliveries, refusals, sinks, statements
from lector.connector.store.schema.times import pending
from lector.connector.store.shared_state import SharedCounter, SharedValue, counter, shared_value
from lector.connector.store.statement_bodies import bodies
from lector.scoring.calendar import from_us
from lector.scoring.reading.events import DAY


@dataclass(frozen=True, slots=True)
class Backlog:
    days_to_derive: int
    days_to_tell: int
    rejected: int
    too_old: int
    hold: str | None


@dataclass(frozen=True, slots=True)
class SourceState:
    name: str
    polled: datetime | None
    caught_up: datetime | None
    newest_event: datetime | None


@dataclass(frozen=True, slots=True)
class GapState:
    kind: str
    topic: str
    partition: int
    from_offset: int
    to_offset: int
    seen: datetime | None


@dataclass(frozen=True, slots=True)
class SinkState:
    name: str
    queued: int
    oldest: datetime | None
    last_sent: datetime | None
    refused: int
    error: str | None


@dataclass(frozen=True, slots=True)
class CourseState:
    """The state of one course. One that never got a matrix has only its origin and an error."""

    course: str | None
    origin: str
    version: int | None
    method: str | None
    decks: int
    built: datetime | None
    checked: datetime | None
    error: str | None
    warnings: list[str]


@dataclass(frozen=True, slots=True)
class DaySetAside:
    """A UTC day that does not count, because this identifier has too many reading events on it."""

    learner: str
    day: date
    events: int


def backlog(db: Connection) -> Backlog:
    counts = (_count(db, dirty), _count(db, pending), _count(db, rejects))
    return Backlog(
        *counts, counter(db, SharedCounter.TOO_OLD), shared_value(db, SharedValue.PUBLISHING_PAUSED)
    )


def dirty_since(db: Connection) -> datetime | None:
    return _time(db.scalar(select(func.min(dirty.c.since_us))))


def statements_due_since(db: Connection) -> datetime | None:
    return _time(db.scalar(select(func.min(pending.c.due_us)).where(pending.c.due_us <= now_us(db))))


def clock_jumped_from(db: Connection) -> datetime | None:
    """Return the last confirmed time if the clock has jumped ahead of it."""
    confirmed = confirmed_us(db)
    return _time(confirmed) if now_us(db) - confirmed > LONGEST_STEP_US else None


def days_set_aside(db: Connection) -> list[DaySetAside]:
    query = select(learners.c.key, set_aside).join(learners, learners.c.id == set_aside.c.learner)
    rows = db.execute(query.order_by(set_aside.c.utc_day.desc(), learners.c.key))
    return [DaySetAside(row.key, from_us(row.utc_day * DAY).date(), row.events) for row in rows]


def source_states(db: Connection) -> list[SourceState]:
    return [
        SourceState(row.name, _time(row.polled_us), _time(row.caught_up_us), _time(row.newest_us))
        for row in db.execute(select(feeds).order_by(feeds.c.name))
    ]


def all_gaps(db: Connection) -> list[GapState]:
    return [
        GapState(row.kind, row.topic, row.part, row.from_offset, row.to_offset, _time(row.seen_us))
        for row in db.execute(select(gaps).order_by(gaps.c.seen_us))
    ]


def sink_states(db: Connection) -> list[SinkState]:
    states = []
    for name, error, sent_us in db.execute(select(sinks).order_by(sinks.c.name)).all():
        first = select(func.min(deliveries.c.statement)).filter_by(sink=name).scalar_subquery()
        oldest_us = db.scalar(select(statements.c.made_us).where(statements.c.id == first))
        queued, refused = _count(db, deliveries, sink=name), _count(db, refusals, sink=name)
        states.append(SinkState(name, queued, _time(oldest_us), _time(sent_us), refused, error))
    return states


def course_states(db: Connection) -> list[CourseState]:
    current = select(func.count()).where(decks.c.course == courses.c.id, decks.c.position.is_not(None))
    newest = (versions.c.course == courses.c.id) & (versions.c.number == courses.c.version)
    query = (
        select(origins, courses.c.iri, courses.c.version, versions.c.method, versions.c.built_us)
        .add_columns(current.scalar_subquery().label("decks"))
        .outerjoin(courses, courses.c.id == origins.c.course)
        .outerjoin(versions, newest)
    )
    return [
        CourseState(
            *(row.iri, row.origin, row.version, row.method, row.decks),
            *(_time(row.built_us), _time(row.seen_us), row.error, row.warnings),
        )
        for row in db.execute(query.order_by(origins.c.origin))
    ]


def source_problems(db: Connection) -> list[str]:
    """Return why the last refresh may have missed courses: a site, root or manifest could not be listed."""
    return list(json.loads(shared_value(db, SharedValue.SOURCE_PROBLEMS) or "[]"))


def _count(db: Connection, table: Table, **equal: str) -> int:
    return db.execute(select(func.count()).select_from(table).filter_by(**equal)).scalar_one()


def _time(time_us: int | None) -> datetime | None:
    return None if time_us is None else from_us(time_us).replace(microsecond=0)


def rejected_rows(db: Connection) -> Iterator[tuple[str, str, str]]:
    query = select(rejects.c.source, rejects.c.reason, rejects.c.record).order_by(rejects.c.id)
    for source, reason, record in db.execute(query.execution_options(yield_per=20)):
        yield source, reason, _text(record)


def refused_rows(db: Connection) -> Iterator[tuple[str, str, str, str]]:
    query = select(refusals.c.sink, refusals.c.reason, statements)
    query = query.join(statements, statements.c.id == refusals.c.statement).order_by(statements.c.id)
    for rows in db.execute(query.execution_options(yield_per=500)).partitions():
        for row, body in zip(rows, bodies(db, rows), strict=True):
            yield row.sink, row.uuid, row.reason, _text(body)


def _text(record: bytes) -> str:
    return record.decode(errors="backslashreplace").replace("\0", "\\x00")
