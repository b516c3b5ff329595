"""Topic times: as they stand, as changes since a cursor, and as shares of a week."""

from collections.abc import Iterator
from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field
from sqlalchemy import BigInteger, ColumnElement, Connection, Select, Table, literal, select, tuple_

from lector.adapters.xapi.outgoing.topic_time import topic_iri
from lector.connector.analytics.preferences import week_preferences, weeks_read
from lector.connector.analytics.reading_arrays import semester_of
from lector.connector.analytics.roster import Student
from lector.connector.store.days import day_date, in_class_flag
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.queries.times import topic_times_of_days
from lector.connector.store.schema.courses import topics
from lector.connector.store.schema.times import changes, topic_times
from lector.connector.web.api.auth import TheClient, TheCourse
from lector.connector.web.api.filters import ByPeriod, OfLearner, naming
from lector.connector.web.api.pagination import Key, Page, cursor_of, page_of
from lector.scoring.reading.events import SECOND

router = APIRouter(tags=["Reading"], prefix="/courses/{course}")
Asked = Annotated[ByPeriod, Query()]


class OnTopic(BaseModel):
    topic_id: str | None = Field(description="Null for unassigned time.")
    topic: str | None
    seconds: float


class Time(OnTopic):
    in_class: bool | None = Field(description="Null where the course has no lecture times.")


class TopicTime(Time, OfLearner):
    day: date


class ChangedDay(OfLearner):
    day: date
    times: list[Time] = Field(description="All of the learner's day: it replaces what you hold of that day.")


class Changes(BaseModel):
    items: list[ChangedDay]
    next: str = Field(description="Keep it, and send it as `cursor` next time.")
    more: bool = Field(description="Whether further changes wait already.")


class Share(OnTopic):
    share: float


class Preferences(OfLearner):
    week: int
    in_class: bool | None
    seconds: float
    topics: list[Share]


@router.get("/topic-times")
def list_topic_times(caller: TheClient, course: TheCourse, asked: Asked) -> Page[TopicTime]:
    """Seconds for each learner, topic and day, by day."""
    times = topic_times.c
    with caller.store.read() as db:
        students, named = asked.students(db, course.number, caller.settings), _topics(db, course)
        query = _next_rows(topic_times, ("day", "learner", "topic", "in_class"), course, asked, students)
        rows = db.execute(query.add_columns(times.time_us).where(times.time_us > 0)).all()
    keyed = (
        (
            (day, who, topic, in_class),
            TopicTime(**naming(students[who]), **_time(named[topic], in_class, time_us), day=day_date(day)),
        )
        for day, who, topic, in_class, time_us in rows
    )
    return page_of(keyed, asked, 4)


@router.get("/changes")
def list_changes(caller: TheClient, course: TheCourse, asked: Asked) -> Changes:
    """The learner-days whose topic times have changed since the cursor; without one, all of them."""
    with caller.store.read() as db:
        students, named = asked.students(db, course.number, caller.settings), _topics(db, course)
        rows = db.execute(_next_rows(changes, ("change", "day", "learner"), course, asked, students)).all()
        taken = rows[: asked.limit]
        days = {
            (day, who): ChangedDay(**naming(students[who]), day=day_date(day), times=[])
            for _, day, who in taken
        }
        for row in topic_times_of_days(db, course.number, days):
            days[row.day, row.learner].times.append(
                Time(**_time(named[row.topic], row.in_class, row.time_us))
            )
    last = tuple(taken[-1]) if taken else asked.key(3) or (0, 0, 0)
    return Changes(items=list(days.values()), next=cursor_of(last), more=len(rows) > asked.limit)


@router.get("/preferences")
def list_preferences(caller: TheClient, course: TheCourse, asked: Asked) -> Page[Preferences]:
    """Relative reading time for each learner and week, of the whole weeks that touch the period."""
    with caller.store.read() as db:
        students = asked.students(db, course.number, caller.settings)
        return page_of(_preferences(db, course, asked, students), asked, 3)


def _preferences(
    db: Connection, course: StoredCourse, asked: ByPeriod, students: dict[int, Student]
) -> Iterator[tuple[Key, Preferences]]:
    if (term := semester_of(db, course)) is None:
        return
    named, (first, last) = _topics(db, course), map(term.week_of, asked.days)
    from_week, from_learner, _ = asked.key(3) or (first, 0, 0)
    for week in weeks_read(db, course.number, term):
        if not max(first, from_week) <= week <= last:
            continue
        for one in week_preferences(db, course.number, term, week, from_learner * (week == from_week)):
            if student := students.get(one.learner):
                shares = [Share(**named[n], seconds=seconds, share=share) for n, seconds, share in one.topics]
                facts = {"week": week, "in_class": in_class_flag(one.in_class), "seconds": one.seconds}
                yield (week, one.learner, one.in_class), Preferences(**naming(student) | facts, topics=shares)


def _next_rows(
    table: Table, order: tuple[str, ...], course: StoredCourse, asked: ByPeriod, students: dict[int, Student]
) -> Select[*tuple[Any, ...]]:
    """The key columns of the page's rows, and of one more."""
    columns = [table.c[name] for name in order]
    where: list[ColumnElement[bool]] = [table.c.course == course.number]
    if asked.days != ByPeriod().days:
        where.append(table.c.day.between(*asked.days))
    if asked.narrows:
        where.append(table.c.learner.in_(students))
    if after := asked.key(len(order)):
        where.append(tuple_(*columns) > tuple_(*(literal(part, BigInteger) for part in after)))
    return select(*columns).where(*where).order_by(*columns).limit(asked.limit + 1)


def _topics(db: Connection, course: StoredCourse) -> dict[int, dict[str, Any]]:
    rows = db.execute(select(topics).filter_by(course=course.number))
    named = {row.id: {"topic_id": topic_iri(course.id, row.key), "topic": row.phrase} for row in rows}
    return named | {0: {"topic_id": None, "topic": None}}


def _time(topic: dict[str, Any], in_class: int, time_us: int) -> dict[str, Any]:
    return topic | {"in_class": in_class_flag(in_class), "seconds": time_us / SECOND}
