"""Keeps the rows by which reading finds its course and deck."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date, timedelta

import msgspec
from sqlalchemy import Connection, insert, select, update

from lector.adapters.materials.base import ListedCourse, Listing
from lector.connector.pipeline.refresh.snapshot import ParsedDeck
from lector.connector.store import bulk, days
from lector.connector.store.bulk import Row
from lector.connector.store.course_cache import read_calendar
from lector.connector.store.schema.courses import courses, decks
from lector.connector.store.schema.events import materials
from lector.connector.store.schema.times import readings
from lector.scoring.reading.matching import deck_names

Names = frozenset[Row]
"""All by which a course's decks are matched. Equal names match the same reading."""


def names_of(db: Connection, course: int) -> Names:
    row = db.execute(select(courses.c.ids, courses.c.calendar).filter_by(id=course)).one()
    calendar = replace(read_calendar(row.calendar), lectures=())
    found: set[Row] = {("course", *row.ids), ("calendar", calendar)}
    for deck, name, ids in db.execute(select(decks.c.id, decks.c.name, decks.c.ids).filter_by(course=course)):
        found.update(("name", spelling, deck) for spelling in deck_names(name))
        found.update(("iri", iri, deck) for iri in ids)
    return frozenset(found)


def save_course(db: Connection, number: int | None, course: ListedCourse) -> int:
    values = {
        "title": course.title,
        "language": course.language,
        "ids": course.ids,
        "calendar": msgspec.json.encode(course.calendar),
        "choices": course.topics.model_dump(),
    }
    if number is not None:
        db.execute(update(courses).filter_by(id=number).values(values))
        return number
    new = insert(courses).values(iri=course.id, version=0, restated=0, **values)
    return int(db.execute(new.returning(courses.c.id)).scalar_one())


def save_decks(db: Connection, course: int, listing: Listing, parsed: Mapping[str, ParsedDeck]) -> None:
    ids = bulk.pairs(db, decks, "course", [(course,)], columns="key id")
    db.execute(update(decks).filter_by(course=course).values(position=None))
    for position, file in enumerate(listing.decks):
        values = {
            "name": file.name,
            "ids": file.ids,
            "position": position,
            "path": str(file.path).encode(errors="replace").decode(),
            "fingerprint": parsed[file.key].fingerprint,
            "withheld": file.withheld,
            "warning": parsed[file.key].warning,
        }
        if file.key in ids:
            db.execute(update(decks).filter_by(id=ids[file.key]).values(values))
        else:
            db.execute(insert(decks).values(course=course, key=file.key, last_slide=0, **values))


def end_before(db: Connection, course: int, first_day: date | None) -> None:
    """Its folder now has another id. From that course's first day on, the reading is no longer this one's."""
    calendar = read_calendar(db.execute(select(courses.c.calendar).filter_by(id=course)).scalar_one())
    last_day = min(calendar.last_day or date.max, max(first_day or date.min, date(1, 1, 2)) - timedelta(1))
    ended = msgspec.json.encode(replace(calendar, last_day=last_day))
    db.execute(update(courses).filter_by(id=course).values(calendar=ended))
    mark_reading(db, course, names_of(db, course))


def mark_reading(db: Connection, course: int, names: Names, from_day: int = -(2**31)) -> None:
    """Mark the days with reading that is this course's, or may become so."""
    found: set[Row] = set()
    for column in ("name", "iri"):
        keys = {(name[1],) for name in names if name[0] == column}
        found.update(bulk.select(db, materials, column, keys, columns="id"))
    for (material,) in found:
        query = select(readings.c.learner, readings.c.utc_day).distinct()
        query = query.where(readings.c.material == material, readings.c.utc_day >= from_day)
        ours = query.where((readings.c.course == course) | (readings.c.named == 0))
        days.mark(db, [(learner, day) for learner, day in db.execute(ours)])
