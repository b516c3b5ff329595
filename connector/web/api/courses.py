"""Serves courses, their topics and their matrices."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from lector.adapters.xapi.outgoing.topic_time import topic_iri
from lector.connector.store.queries.courses import StoredCourse, all_courses
from lector.connector.store.queries.matrix import course_matrix
from lector.connector.web.api.auth import TheClient, TheCourse
from lector.connector.web.api.parameters import Page, Paged, page_of

router = APIRouter(tags=["Courses"])


class Course(BaseModel):
    id: int = Field(description="Names the course in this API's paths.")
    iri: str = Field(description="Names the course in statements and exports.")
    title: str
    language: str | None
    time_zone: str
    first_day: date | None
    last_day: date | None
    matrix: int = Field(description="The newest matrix's version.")


class Topic(BaseModel):
    topic_id: str = Field(description="The topic's activity in statements.")
    topic: str
    score: float
    language: str
    spellings: list[str]


class Weight(BaseModel):
    material: str
    page: int
    topic_id: str
    topic: str
    weight: float


@router.get("/courses")
def list_courses(client: TheClient, asked: Annotated[Paged, Query()]) -> Page[Course]:
    """The courses that the token covers."""
    with client.store.read() as db:
        found = sorted(all_courses(db), key=lambda course: course.number)
    return page_of((((one.number,), _course(one)) for one in found if client.grant.covers(one.id)), asked, 1)


@router.get("/courses/{course}")
def get_course(course: TheCourse) -> Course:
    return _course(course)


@router.get("/courses/{course}/topics")
def list_topics(client: TheClient, course: TheCourse, asked: Annotated[Paged, Query()]) -> Page[Topic]:
    """The topics of the newest matrix, best first."""
    with client.store.read() as db:
        topics = course_matrix(db, course).matrix.topics
    items = (
        Topic(
            topic_id=topic_iri(course.id, one.key),
            topic=one.phrase,
            score=one.score,
            language=one.language,
            spellings=list(one.spellings),
        )
        for one in topics
    )
    return page_of((((rank,), item) for rank, item in enumerate(items)), asked, 1)


@router.get("/courses/{course}/matrix")
def list_weights(client: TheClient, course: TheCourse, asked: Annotated[Paged, Query()]) -> Page[Weight]:
    """The newest matrix's weights above 0. Those of a slide add up to 1."""
    with client.store.read() as db:
        stored = course_matrix(db, course)
    named = [(topic_iri(course.id, topic.key), topic.phrase) for topic in stored.matrix.topics]
    items = (
        Weight(material=deck.name, page=page, topic_id=named[n][0], topic=named[n][1], weight=weight)
        for deck, pages in zip(stored.decks, stored.matrix.weights, strict=True)
        for page, weights in enumerate(pages, 1)
        for n, weight in weights
    )
    return page_of((((place,), item) for place, item in enumerate(items)), asked, 1)


def _course(course: StoredCourse) -> Course:
    return Course(
        id=course.number,
        iri=course.id,
        title=course.title,
        language=course.language,
        time_zone=course.calendar.time_zone,
        first_day=course.calendar.first_day,
        last_day=course.calendar.last_day,
        matrix=course.version,
    )
