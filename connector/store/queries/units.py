"""Loads a course's units, and sums slide times by unit."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from lector.adapters.xapi.agents import display
from lector.connector.store.days import in_class_flag
from lector.connector.store.outlines import SlideUnits, newest_outlines
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.queries.matrix import StoredDeck, stored_decks
from lector.connector.store.queries.times import PageQuery, rows_by_day
from lector.connector.store.schema.courses import units
from lector.connector.store.schema.times import slide_times
from lector.scoring.matrix import heaviest_topics
from lector.scoring.reading.events import SECOND

_PLACE = (slide_times.c.deck, slide_times.c.version, slide_times.c.slide)


class UnitName(NamedTuple):
    iri: str
    name: str


@dataclass(frozen=True, slots=True)
class StoredUnit:
    """A unit of a course's newest matrix."""

    number: int
    iri: str
    name: str
    deck: StoredDeck
    first_page: int
    last_page: int
    slides: tuple[int, ...]
    """The numbers of its slides, in page order."""
    topics: tuple[tuple[int, float], ...]
    """The numbers of its topics, heaviest first, each with its weights summed over the slides."""


class UnitTime(NamedTuple):
    """A row of the export of unit times. An empty unit is time on pages that the deck does not have."""

    course: str
    learner: str
    material: str
    unit: str
    day: date
    in_class: bool | None
    seconds: float


class UnitKey(NamedTuple):
    day: int
    learner: int
    deck: int
    unit: int
    in_class: int


def unit_names(db: Connection, course: int) -> dict[int, UnitName]:
    """Return the IRI and the last name of every unit that the course ever had, by number."""
    return {row.id: UnitName(row.iri, row.name) for row in db.execute(select(units).filter_by(course=course))}


def course_units(
    db: Connection, course: int, decks: Mapping[int, StoredDeck] | None = None
) -> list[StoredUnit]:
    """Return the current units in order: of all decks, or of these. A deck that cannot be read has none."""
    names, outlines = unit_names(db, course), newest_outlines(db, course)
    found = []
    for deck in (stored_decks(db, course) if decks is None else decks).values():
        if deck.position is not None and deck.version.slides and deck.number in outlines:
            outline = outlines[deck.number].outline
            for unit, first, last in outline.pages():
                slides = outline.runs[unit]
                topics = tuple(heaviest_topics(deck.version.weights.get(slide, ()) for slide in slides))
                found.append(StoredUnit(unit, *names[unit], deck, first, last, slides, topics))
    return found


def unit_time_rows(
    db: Connection, course: StoredCourse, only: Container[str] | None = None
) -> Iterator[UnitTime]:
    """Yield the rows of the export. Units of one deck that have the same name share a row."""
    decks, unit = stored_decks(db, course.number), SlideUnits(db, course.number)
    names = {number: one.name for number, one in unit_names(db, course.number).items()}
    for day, rows in rows_by_day(db, slide_times, course.number, only, *_PLACE):
        totals: Counter[tuple[str, str, str, int]] = Counter()
        for row in rows:
            name = names.get(unit.of(row.deck, row.version, row.slide), "")
            totals[row.key, decks[row.deck].material, name, row.in_class] += row.time_us
        for (who, material, name, in_class), time_us in sorted(totals.items()):
            flag = in_class_flag(in_class)
            yield UnitTime(course.id, display(who), material, name, day, flag, time_us / SECOND)


def unit_totals(db: Connection, page: PageQuery) -> Iterator[tuple[UnitKey, int]]:
    """Yield microseconds in the order of their keys, from the learner-day of `page.after` on.

    It reads a day at a time, so the caller stops when it has enough.
    """
    unit = SlideUnits(db, page.course)
    ours = slide_times.c.course == page.course
    if page.days:
        ours &= slide_times.c.day.between(*page.days)
    query = select(*slide_times.c["learner", "in_class", "time_us"], *_PLACE).filter_by(course=page.course)
    if page.learners is not None:
        query = query.where(slide_times.c.learner.in_(page.learners))
    first_day = select(func.min(slide_times.c.day)).where(ours)
    day = db.scalar(first_day.where(slide_times.c.day >= page.after[0]) if page.after else first_day)
    while day is not None:
        totals: Counter[UnitKey] = Counter()
        first_learner = page.after[1] if page.after and day == page.after[0] else 0
        rows = db.execute(query.filter_by(day=day).where(slide_times.c.learner >= first_learner))
        for row in rows:
            number = unit.of(row.deck, row.version, row.slide)
            totals[UnitKey(day, row.learner, row.deck, number, row.in_class)] += row.time_us
        yield from sorted(totals.items())
        day = db.scalar(first_day.where(slide_times.c.day > day))
