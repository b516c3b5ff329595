"""Stores annotations. Each belongs to a slide and not to a page, so a revision moves none of them."""

from collections.abc import Collection
from typing import Literal

from msgspec.structs import asdict
from sqlalchemy import Connection, delete, func, select

from lector.connector.store.course_cache import read_deck_version
from lector.connector.store.database import upsert
from lector.connector.store.persons import same_person
from lector.connector.store.rows import Row
from lector.connector.store.schema.annotations import annotations
from lector.connector.store.schema.courses import editions
from lector.connector.store.schema.events import learners

Kind = Literal["bookmark", "highlight", "note", "stuck"]
"""The reader calls the last of these "I don't get this"."""


class Annotation(Row, frozen=True):
    course: int
    learner: int
    id: str
    deck: int
    slide: int
    kind: Kind
    quote: str
    prefix: str
    suffix: str
    note: str
    made_us: int
    changed_us: int
    emitted: bool


def annotations_of(db: Connection, course: int, learner: int, deck: int | None = None) -> list[Annotation]:
    """Return a person's annotations under all their identifiers, oldest first."""
    query = select(annotations).filter_by(course=course)
    query = query.where(annotations.c.learner.in_(same_person(db, learner)))
    if deck is not None:
        query = query.filter_by(deck=deck)
    return [Annotation(**row) for row in db.execute(query.order_by("made_us", "id")).mappings()]


def save(db: Connection, annotation: Annotation) -> None:
    upsert(db, annotations, **asdict(annotation))


def erase(db: Connection, gone: Collection[Annotation]) -> None:
    for one in gone:
        db.execute(delete(annotations).filter_by(course=one.course, learner=one.learner, id=one.id))


def stuck_in_reader(db: Connection, deck: int) -> set[tuple[int, int]]:
    """Return (canonical learner, slide) for each "I don't get this" in a deck."""
    query = select(func.coalesce(learners.c.canonical, learners.c.id), annotations.c.slide)
    query = query.join_from(annotations, learners, learners.c.id == annotations.c.learner)
    rows = db.execute(query.where(annotations.c.deck == deck, annotations.c.kind == "stuck"))
    return {(learner, slide) for learner, slide in rows}


def slides_of_revision(db: Connection, deck: int, revision: int) -> tuple[int, ...]:
    """Return the slide on each page of a deck revision, or nothing if the deck never had that revision."""
    stored = db.scalar(select(editions.c.edition).filter_by(deck=deck, version=revision))
    return read_deck_version(stored).slides if stored else ()
