"""Serves topic times: the totals, the changes since a cursor, and each week's topic shares."""

from datetime import date
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from lector.adapters.xapi.outgoing.topic_time import topic_iri
from lector.connector.analytics.preferences import Preference, period_preferences
from lector.connector.analytics.roster import Student
from lector.connector.store.database import Connection
from lector.connector.store.days import day_date, in_class_flag
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.queries.matrix import topic_keys, topic_phrases
from lector.connector.store.queries.times import (
    SeriesTotal,
    changed_totals,
    day_changes,
    series_totals,
)
from lector.connector.web.api.auth import TheClient, TheCourse
from lector.connector.web.api.parameters import ByPeriod, OfLearner, Page, cursor_of, naming, page_of
from lector.scoring.reading.events import SECOND

router = APIRouter(tags=["Reading"], prefix="/courses/{course}")
Asked = Annotated[ByPeriod, Query()]
_Topics = dict[int, dict[str, Any]]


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
def list_topic_times(client: TheClient, course: TheCourse, asked: Asked) -> Page[TopicTime]:
    """Seconds for each learner, topic and day, by day."""
    with client.store.read() as db:
        students, named = asked.students(db, course.number, client.settings), _topics(db, course)
        rows = series_totals(db, asked.page_query(course.number, students, 4))
    keys = ((row.day, row.learner, row.topic, row.in_class) for row in rows)
    items = (TopicTime(**naming(students[r.learner]), **_time(named, r), day=day_date(r.day)) for r in rows)
    return page_of(zip(keys, items, strict=True), asked, 4)


@router.get("/changes")
def list_changes(client: TheClient, course: TheCourse, asked: Asked) -> Changes:
    """The learner-days whose topic times have changed since the cursor; without one, all of them."""
    with client.store.read() as db:
        students, named = asked.students(db, course.number, client.settings), _topics(db, course)
        rows = day_changes(db, asked.page_query(course.number, students, 3))
        taken = rows[: asked.limit]
        times: dict[tuple[int, int], list[Time]] = {(one.day, one.learner): [] for one in taken}
        for row in changed_totals(db, course.number, taken):
            times[row.day, row.learner].append(Time(**_time(named, row)))
    days = [ChangedDay(**naming(students[n]), day=day_date(day), times=times[day, n]) for day, n in times]
    last = tuple(taken[-1]) if taken else asked.key(3) or (0, 0, 0)
    return Changes(items=days, next=cursor_of(last), more=len(rows) > asked.limit)


@router.get("/preferences")
def list_preferences(client: TheClient, course: TheCourse, asked: Asked) -> Page[Preferences]:
    """Relative reading time for each learner and week, of the whole weeks that touch the period."""
    with client.store.read() as db:
        students, named = asked.students(db, course.number, client.settings), _topics(db, course)
        keyed = (
            ((one.week, one.learner, one.in_class), _preferences(one, students[one.learner], named))
            for one in period_preferences(db, course, asked.days, asked.key(3))
            if one.learner in students
        )
        return page_of(keyed, asked, 3)


def _preferences(one: Preference, student: Student, named: _Topics) -> Preferences:
    shares = [Share(**named[n], seconds=seconds, share=share) for n, seconds, share in one.topics]
    facts = {"week": one.week, "in_class": in_class_flag(one.in_class), "seconds": one.seconds}
    return Preferences(**naming(student) | facts, topics=shares)


def _topics(db: Connection, course: StoredCourse) -> _Topics:
    keys, phrases = topic_keys(db, course.number), topic_phrases(db, course.number)
    named = {n: {"topic_id": topic_iri(course.id, key), "topic": phrases[n]} for n, key in keys.items()}
    return named | {0: {"topic_id": None, "topic": None}}


def _time(named: _Topics, total: SeriesTotal) -> dict[str, Any]:
    return named[total.topic] | {"in_class": in_class_flag(total.in_class), "seconds": total.time_us / SECOND}
