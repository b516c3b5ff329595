"""Keeps the rows by which reading finds its course and deck."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import starmap

import msgspec
from sqlalchemy import Connection, insert, select, update

from lector.adapters.materials.base import ListedCourse, Listing
from lector.adapters.xapi.outgoing.reader_events import deck_iri
from lector.connector.pipeline.refresh.snapshot import ParsedDeck
from lector.connector.store.confirmations import save_confirmation
from lector.connector.store.course_cache import read_calendar
from lector.connector.store.dirty_days import FIRST_DAY, mark_dirty
from lector.connector.store.results import save_gradebook
from lector.connector.store.rosters import save_roster
from lector.connector.store.rows import LearnerDay
from lector.connector.store.schema.courses import courses, decks, editions
from lector.connector.store.schema.events import materials
from lector.connector.store.schema.times import readings
from lector.scoring.calendar import Calendar
from lector.scoring.reading.events import BY_TEXT
from lector.scoring.reading.matching import deck_names, is_other_course


@dataclass(frozen=True, slots=True)
class MatchKeys:
    """Everything by which reading finds a course's decks. Equal keys match the same reading."""

    course: tuple[tuple[str, ...], Calendar] | None = None
    names: frozenset[tuple[str, int]] = frozenset()
    iris: frozenset[tuple[str, int]] = frozenset()


def match_keys(db: Connection, course: int) -> MatchKeys:
    row = db.execute(select(courses.c.iri, courses.c.ids, courses.c.calendar).filter_by(id=course)).one()
    rows = db.execute(
        select(decks.c.id, decks.c.key, decks.c.name, decks.c.ids).filter_by(course=course)
    ).all()
    return MatchKeys(
        ((row.iri, *row.ids), replace(read_calendar(row.calendar), lectures=())),
        frozenset((name, deck.id) for deck in rows for name in deck_names(deck.name)),
        frozenset((iri, deck.id) for deck in rows for iri in (*deck.ids, deck_iri(row.iri, deck.key))),
    )


def deck_texts(db: Connection, course: int) -> set[tuple[int, str]]:
    """Return each of a course's decks with the digest of every text that it has had."""
    held = select(editions.c.deck, editions.c.text).where(editions.c.deck == decks.c.id).distinct()
    return {(deck, text) for deck, text in db.execute(held.where(decks.c.course == course))}


def is_named_by_reading(db: Connection, texts: Iterable[str]) -> bool:
    """Check whether any reading names one of these texts as the deck revision that was shown."""
    named = materials.c.revision.in_([BY_TEXT + text for text in texts])
    return db.scalar(select(materials.c.id).where(named).limit(1)) is not None


def deck_numbers(db: Connection, course: int) -> dict[str, int]:
    return {row.key: row.id for row in db.execute(select(decks.c.key, decks.c.id).filter_by(course=course))}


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
    """Store the decks' files and order. A new deck is withheld until `save_access`."""
    ids = deck_numbers(db, course)
    db.execute(update(decks).filter_by(course=course).values(position=None))
    for position, file in enumerate(listing.decks):
        values = {
            "name": file.name,
            "ids": file.ids,
            "position": position,
            "path": str(file.path).encode(errors="replace").decode(),
            "fingerprint": parsed[file.key].fingerprint,
            "markdown": file.markdown,
            "warning": parsed[file.key].warning,
        }
        if file.key in ids:
            db.execute(update(decks).filter_by(id=ids[file.key]).values(values))
        else:
            db.execute(
                insert(decks).values(course=course, key=file.key, last_slide=0, withheld=True, **values)
            )


def save_access(db: Connection, course: int, listing: Listing) -> bool:
    """Store who may see the known decks and under which names, and the roster. Unlisted decks are withheld.

    Returns False and changes nothing if Moodle has since said otherwise. Needs an exclusive transaction.
    """
    if not save_confirmation(db, course, listing.confirmation):
        return False
    ours = update(decks).filter_by(course=course)
    unlisted = decks.c.key.not_in([file.key for file in listing.decks])
    db.execute(ours.where(unlisted, decks.c.position.is_not(None)).values(withheld=True))
    for file in listing.decks:
        names = {"title": file.title.replace("\0", ""), "section": file.section.replace("\0", "")}
        rule = msgspec.to_builtins(file.availability)
        access = {"withheld": file.withheld, "withheld_cause": file.withheld_cause, "availability": rule}
        db.execute(ours.filter_by(key=file.key).values(**access, **names, week=file.week))
    save_roster(db, course, listing)
    save_gradebook(db, course, listing.tasks)
    return True


def end_before(db: Connection, course: int, first_day: date | None) -> None:
    """End a course whose folder now has another id, on the day before that new course starts."""
    calendar = read_calendar(db.execute(select(courses.c.calendar).filter_by(id=course)).scalar_one())
    last_day = min(calendar.last_day or date.max, max(first_day or date.min, date(1, 1, 2)) - timedelta(1))
    ended = msgspec.json.encode(replace(calendar, last_day=last_day))
    db.execute(update(courses).filter_by(id=course).values(calendar=ended))
    mark_reading(db, course, match_keys(db, course))


def mark_reading(db: Connection, course: int, *keys: MatchKeys, from_day: int = FIRST_DAY) -> None:
    """Mark as dirty the days with reading that belongs to this course, or may come to."""
    by_name = materials.c.name.in_({name for one in keys for name, _ in one.names})
    by_id = materials.c.iri.in_({iri for one in keys for iri, _ in one.iris})
    ids = [one.course[0] for one in keys if one.course]
    found = select(materials.c.id, materials.c.course, by_id).where(by_name | by_id)
    for material, named, has_id in db.execute(found).all():
        if not has_id and all(is_other_course(named, own) for own in ids):
            continue
        query = select(readings.c.learner, readings.c.utc_day).distinct()
        query = query.where(readings.c.material == material, readings.c.utc_day >= from_day)
        ours = query.where((readings.c.course == course) | (readings.c.named == 0))
        mark_dirty(db, starmap(LearnerDay, db.execute(ours)))
