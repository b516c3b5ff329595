"""Serves a course's units, and the time spent on each."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query
from pydantic import BaseModel, Field

from lector.adapters.xapi.outgoing.topic_time import topic_iri
from lector.connector.store.database import Connection
from lector.connector.store.days import day_date, in_class_flag
from lector.connector.store.outlines import lacks_units
from lector.connector.store.queries.matrix import stored_decks, topic_keys, topic_phrases
from lector.connector.store.queries.units import course_units, unit_names, unit_totals
from lector.connector.web.api.auth import TheClient, TheCourse
from lector.connector.web.api.parameters import (
    ByPeriod,
    OfLearner,
    Page,
    Paged,
    cursor_field,
    naming,
    page_of,
)
from lector.scoring.reading.events import SECOND

router = APIRouter(prefix="/courses/{course}")


class UnitTopic(BaseModel):
    topic_id: str
    topic: str
    weight: float = Field(description="The sum of its weights on the unit's slides.")


class Unit(BaseModel):
    unit_id: str = Field(description="The unit's activity in statements. It stays through revisions.")
    unit: str
    material: str
    first_page: int
    last_page: int
    topics: list[UnitTopic] = Field(description="The topics that it teaches, heaviest first.")


class UnitTime(OfLearner):
    material: str
    unit_id: str | None = Field(description="Null for time on pages that the deck does not have.")
    unit: str | None
    day: date
    in_class: bool | None = Field(description="Null where the course has no lecture times.")
    seconds: float


@router.get("/units", tags=["Courses"])
def list_units(client: TheClient, course: TheCourse, asked: Annotated[Paged, Query()]) -> Page[Unit]:
    """The units of the newest matrix, in the order of their decks and pages."""
    with client.store.read() as db:
        _require_units(db, course.number)
        found = course_units(db, course.number)
        keys, phrases = topic_keys(db, course.number), topic_phrases(db, course.number)
    items = (
        Unit(
            unit_id=one.iri,
            unit=one.name,
            material=one.deck.material,
            first_page=one.first_page,
            last_page=one.last_page,
            topics=[
                UnitTopic(topic_id=topic_iri(course.id, keys[n]), topic=phrases[n], weight=weight)
                for n, weight in one.topics
            ],
        )
        for one in found
    )
    return page_of((((place,), item) for place, item in enumerate(items)), asked, 1)


class UnitTimesPeriod(ByPeriod):
    cursor: str | None = cursor_field(5)


@router.get("/unit-times", tags=["Reading"])
def list_unit_times(
    client: TheClient, course: TheCourse, asked: Annotated[UnitTimesPeriod, Query()]
) -> Page[UnitTime]:
    """Seconds for each learner, unit and day, by day."""
    with client.store.read() as db:
        _require_units(db, course.number)
        students = asked.students(db, course.number, client.settings)
        decks, names = stored_decks(db, course.number), unit_names(db, course.number)
        keyed = (
            (
                key,
                UnitTime(
                    **naming(students[key.learner]),
                    material=decks[key.deck].material,
                    unit_id=names[key.unit].iri if key.unit else None,
                    unit=names[key.unit].name if key.unit else None,
                    day=day_date(key.day),
                    in_class=in_class_flag(key.in_class),
                    seconds=time_us / SECOND,
                ),
            )
            for key, time_us in unit_totals(db, asked.page_query(course.number, students, 5))
        )
        return page_of(keyed, asked, 5)


def _require_units(db: Connection, course: int) -> None:
    if lacks_units(db, course):
        message = "This course gets its units at the next refresh since Lector was upgraded."
        raise HTTPException(503, message, headers={"Retry-After": "60"})
