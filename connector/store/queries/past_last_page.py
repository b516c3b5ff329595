"""Reading on pages that a deck does not have, a sign that the reader and Lector count pages differently."""

from dataclasses import dataclass

from sqlalchemy import Connection, func, literal_column, select

from lector.connector.store.schema.courses import courses, decks
from lector.connector.store.schema.times import slide_times
from lector.scoring.reading.events import SECOND
from lector.scoring.reading.versions import unknown_slide


@dataclass(frozen=True, slots=True)
class PastLastPage:
    course: str
    material: str
    highest_page: int
    seconds: float


def past_last_page(db: Connection) -> list[PastLastPage]:
    """Return such reading for each deck, the longest first."""
    time_us = func.sum(slide_times.c.time_us)
    query = (
        select(courses.c.iri, decks.c.name, func.min(slide_times.c.slide), time_us)
        .join_from(slide_times, decks, decks.c.id == slide_times.c.deck)
        .join(courses, courses.c.id == decks.c.course)
        .where(slide_times.c.slide < literal_column("0"))  # A partial index is not used for a bound value.
        .group_by(courses.c.iri, decks.c.id, decks.c.name)
        .order_by(time_us.desc(), decks.c.id)
    )
    return [
        PastLastPage(course, name, unknown_slide(slide), int(total) / SECOND)
        for course, name, slide, total in db.execute(query)
    ]
