"""Keeps BookRoll's "difficult" markers beside their events, and finds the slides that still have one.

A marker is matched to its slide only when it is asked for, so its deck may arrive after it.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from lector.adapters.parsed_records import DifficultMarker
from lector.adapters.xapi.outgoing.reader_events import deck_iri
from lector.connector.store import bulk, surrogate_ids
from lector.connector.store.course_cache import CourseCache
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.queries.matrix import StoredDeck
from lector.connector.store.rows import Row
from lector.connector.store.schema.annotations import markers
from lector.connector.store.schema.events import events, learners, materials
from lector.scoring.reading.events import Material
from lector.scoring.reading.matching import deck_names

# The event says whether the statement was voided, or lost to an earlier one with its id.
_STANDS = (
    (events.c.id == markers.c.event)
    & (events.c.voided == 0)
    & (events.c.time_us == markers.c.time_us)
    & (events.c.learner == markers.c.learner)
    & (events.c.material == markers.c.material)
    & (events.c.page_shown == markers.c.page)
)


class _MarkerRow(Row, frozen=True):
    material: int
    learner: int
    time_us: int
    page: int
    event: bytes
    change: int


class MarkedSlide(NamedTuple):
    learner: int
    deck: int
    slide: int


def save_markers(
    db: Connection,
    arrived: Sequence[DifficultMarker],
    learner_numbers: Mapping[str, int],
    material_numbers: Mapping[Material, int],
) -> None:
    """Store markers beside their events. An erased learner has no number, so theirs are dropped."""
    rows = {
        _MarkerRow(
            material_numbers[one.material],
            learner,
            one.time_us,
            one.shown,
            surrogate_ids.event_id(one.event),
            one.change,
        )
        for one in arrived
        if one.material and one.shown and (learner := learner_numbers.get(one.learner))
    }
    bulk.insert(db, markers, sorted(rows), skip_existing=True)


def marked_slides(
    db: Connection, course: StoredCourse, decks: Collection[StoredDeck], only: Collection[int] | None = None
) -> list[MarkedSlide]:
    """Return the slides of these decks that have a marker now, by canonical learner.

    `only` names the identifiers to look at. A deletion takes one earlier marker off its slide, if it can.
    """
    ids = {name for deck in decks for name in (*deck.ids, deck_iri(course.id, deck.key))}
    names = {name for deck in decks for name in deck_names(deck.name)}
    candidates = select(materials.c.id).where(materials.c.iri.in_(ids) | materials.c.name.in_(names))
    query = (
        select(markers, func.coalesce(learners.c.canonical, learners.c.id).label("canonical"))
        .join(events, _STANDS)
        .join(learners, learners.c.id == markers.c.learner)
        .where(markers.c.material.in_(candidates))
        .order_by(markers.c.time_us, markers.c.change.desc())
    )
    if not (rows := db.execute(query if only is None else query.where(markers.c.learner.in_(only))).all()):
        return []
    cache, wanted = CourseCache().using(db), {deck.number for deck in decks}
    named = surrogate_ids.materials_by_number(db, {row.material for row in rows})
    standing: Counter[MarkedSlide] = Counter()
    for row in rows:
        matches, _ = cache.index.match(named[row.material], row.time_us)
        if len(matches) == 1 and (deck := matches[0].deck.number) in wanted:
            slides = cache.deck_version(deck, matches[0].version.number).pages(named[row.material])
            if row.page in slides:
                marked = MarkedSlide(row.canonical, deck, slides[row.page])
                standing[marked] = max(standing[marked] + row.change, 0)
    return list(+standing)
