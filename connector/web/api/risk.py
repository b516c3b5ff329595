"""Serves early warning and review advice."""

from dataclasses import asdict
from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, Field

from lector.connector.analytics.at_risk import CourseRisk, StudentRisk, assess
from lector.connector.analytics.difficulties import wrong_answers
from lector.connector.analytics.review import Reviewer
from lector.connector.analytics.risk_models import ModelUse
from lector.connector.analytics.roster import Student
from lector.connector.config.settings import Settings
from lector.connector.store.database import Connection
from lector.connector.web.api.auth import TheClient, TheCourse
from lector.connector.web.api.parameters import ByLearner, OfLearner, Page, naming, page_of
from lector.scoring.review.advice import Advice, AdviceKind
from lector.scoring.risk.reasons import Kind
from lector.scoring.risk.scores import RiskStatus

router = APIRouter(tags=["Analyses"], prefix="/courses/{course}")


class ByWeek(ByLearner):
    week: int | None = Field(None, ge=1, le=520, description="As things stood at the end of this week.")


class Reason(BaseModel):
    kind: Kind
    text: str = Field(description="In English.")
    topic: str | None
    seconds: float | None
    median_seconds: float | None
    days: int | None
    files: int | None = Field(None, description="How many files were opened outside the reader.")
    count: int | None = Field(None, description="The student's days, actions or tasks, as `kind` has it.")
    tasks: int | None = Field(None, description="The number of tasks that `count` is out of.")
    percent: int | None = Field(None, description="The student's mean mark.")
    median: float | None = Field(None, description="The class median of `count` or `percent`.")


class Risk(OfLearner):
    rank: int | None = Field(None, description="From 1, the most urgent; null if nobody can be judged.")
    status: RiskStatus
    probability: float | None = Field(description="Of failing; null without a local model that can be used.")
    reasons: list[Reason]
    week: int | None
    data_until: datetime | None = Field(description="The time that the data behind this score runs to.")
    since: datetime | None = Field(description="When `lector run` first gave this status.")
    model: ModelUse | None


class Slide(BaseModel):
    material: str
    page: int
    title: str


class ToReview(BaseModel):
    topic: str
    kind: AdviceKind = Field(description="`wrong` comes from released quizzes. `stuck` is never given here.")
    needed_for: str | None = Field(description="The continuing topic that builds on this one.")
    text: str = Field(description="The reason, in English.")
    seconds: float
    median_seconds: float | None = Field(description="Null where fewer than five students have read.")
    slides: list[Slide]


class Review(OfLearner):
    topics: list[ToReview]


@router.get("/risk")
def list_risk(client: TheClient, course: TheCourse, asked: Annotated[ByWeek, Query()]) -> Page[Risk]:
    """Every student's score. Filters choose rows; the comparison is always with the whole class."""
    with client.store.read() as db:
        students = _students(db, course.number, asked, client.settings)
        found = assess(db, course, client.settings, week=asked.week)
    scores = {one.student.number: one for one in found.students}
    return page_of((((n,), _risk(scores[n], found)) for n in students if n in scores), asked, 1)


@router.get("/review")
def list_review(client: TheClient, course: TheCourse, asked: Annotated[ByLearner, Query()]) -> Page[Review]:
    """For each student, up to five topics to read again, the most pressing first."""
    with client.store.read() as db:
        students = _students(db, course.number, asked, client.settings)
        reviewer, wrong = Reviewer(db, course), wrong_answers(db, course)
    keyed = (
        (
            (n,),
            Review(**naming(one), topics=list(map(_to_review, reviewer.advice(n, first=wrong.get(n, ()))))),
        )
        for n, one in students.items()
        if n in reviewer.students
    )
    return page_of(keyed, asked, 1)


def _students(db: Connection, course: int, asked: ByLearner, settings: Settings) -> dict[int, Student]:
    """Return those asked for. An unknown group is an error, since no rows would say that all is well."""
    found = asked.students(db, course, settings)
    if (
        not found
        and asked.group is not None
        and not ByLearner(group=asked.group).students(db, course, settings)
    ):
        raise HTTPException(422, "This course's roster has no group of that name.")
    return found


def _risk(one: StudentRisk, found: CourseRisk) -> Risk:
    return Risk(
        **naming(one.student),
        rank=one.rank,
        status=one.status,
        probability=one.probability,
        reasons=[Reason(**asdict(reason), text=str(reason)) for reason in one.reasons],
        week=found.week,
        data_until=found.data_until,
        since=one.since,
        model=found.model,
    )


def _to_review(advice: Advice) -> ToReview:
    return ToReview(**asdict(advice), text=advice.reason)
