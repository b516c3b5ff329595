"""Records the last scan of each course source."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec
from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from lector.adapters.documents.formats import parser_version
from lector.adapters.documents.tesseract import Tesseract
from lector.adapters.materials.base import Confirmation, Listing
from lector.connector.config.settings import Settings
from lector.connector.store import surrogate_ids
from lector.connector.store.confirmations import save_repeated
from lector.connector.store.database import Store
from lector.connector.store.schema.courses import confirmations, courses, origins
from lector.connector.store.shared_state import SharedCounter, SharedValue, advance, set_shared_value
from lector.scoring.topic_choices import TopicChoices


@dataclass(frozen=True, slots=True)
class Scan:
    """A listing, taken no earlier than `time_us`. The fingerprint covers all that an update depends on."""

    origin: str
    listing: Listing
    time_us: int
    fingerprint: str

    @property
    def seen_us(self) -> int:
        """When the source was last asked, which for an idle Moodle course is well before the scan."""
        return self.listing.confirmation.time_us if self.listing.confirmation else self.time_us


@dataclass(frozen=True, slots=True)
class LastScan:
    """What the store knows of a source's last scan. `fingerprint` is None where a scan is wanted at once."""

    course: str | None = None
    fingerprint: str | None = None
    seen_us: int | None = None
    error: str | None = None
    warned: bool = False
    teacher_choices: Any = None
    number: int | None = None
    confirmation: Confirmation | None = None


def fingerprint(listing: Listing, settings: str, teacher_choices: Any) -> str:
    parsers = [parser_version(path) for deck in listing.decks for path in deck.paths]
    said = listing.confirmation and listing.confirmation.digest
    parts = (replace(listing, confirmation=None), said, parsers, settings, teacher_choices)
    return surrogate_ids.digest(msgspec.msgpack.encode(parts, enc_hook=repr)).hex()


def settings_text(settings: Settings) -> str:
    model = settings.model.model_dump_json(exclude={"device", "precision"})
    return f"{model}{settings.decks.model_dump_json()}{Tesseract(settings.decks).languages}"


def last_scans(db: Connection, origin: str | None = None) -> dict[str, LastScan]:
    query = (
        select(origins, courses.c.iri, courses.c.teacher_choices)
        .add_columns(confirmations.c.confirmed_us, confirmations.c.digest)
        .outerjoin(courses, courses.c.id == origins.c.course)
        .outerjoin(confirmations, confirmations.c.course == origins.c.course)
    )
    return {
        row.origin: LastScan(
            *(row.iri, row.fingerprint, row.seen_us, row.error, bool(row.warnings), row.teacher_choices),
            row.course,
            None if row.digest is None else Confirmation(row.confirmed_us, row.digest),
        )
        for row in db.execute(query if origin is None else query.where(origins.c.origin == origin))
    }


def last_seen_us(db: Connection, course: int) -> int:
    return db.scalar(select(func.max(origins.c.seen_us)).filter_by(course=course)) or 0


def save_unchanged(db: Connection, scans: Collection[Scan]) -> None:
    """Record scans that found no change, unless another worker has stored newer content meanwhile."""
    same = (origins.c.origin == bindparam("source")) & (origins.c.fingerprint == bindparam("digest"))
    rows = [{"source": scan.origin, "digest": scan.fingerprint, "time": scan.seen_us} for scan in scans]
    if rows:
        seen = update(origins).where(same).values(seen_us=bindparam("time"), error=None)
        db.execute(seen, sorted(rows, key=lambda row: str(row["source"])))
    save_repeated(db, {s.origin: s.listing.confirmation for s in scans if s.listing.confirmation})


def save_scan(db: Connection, scan: Scan, course: int, warnings: Sequence[str]) -> int | None:
    """Record a scan, and return the course that this source had before, if it was another."""
    previous = db.scalar(select(origins.c.course).filter_by(origin=scan.origin))
    db.execute(delete(origins).where((origins.c.origin == scan.origin) | (origins.c.course == course)))
    values = {"course": course, "fingerprint": scan.fingerprint, "seen_us": scan.seen_us}
    db.execute(insert(origins).values(origin=scan.origin, warnings=warnings, **values))
    return previous if previous != course else None


def save_error(db: Connection, origin: str, message: str) -> None:
    message = message.replace("\0", "")
    if not db.execute(update(origins).filter_by(origin=origin).values(error=message)).rowcount:
        db.execute(insert(origins).values(origin=origin, error=message, warnings=[]))


def expire(db: Connection, course: int) -> None:
    """Make the next scan of a course count as a change."""
    db.execute(update(origins).filter_by(course=course).values(fingerprint=None))


def save_problems(store: Store, problems: Sequence[str], present: Collection[str] | None) -> None:
    """Record what kept courses from being found, and forget the failures of sources not `present`."""
    with store.write() as db:
        set_shared_value(db, SharedValue.SOURCE_PROBLEMS, json.dumps(problems) if problems else None)
        if present is not None:
            failed = select(origins.c.origin).where(origins.c.course.is_(None) | origins.c.error.is_not(None))
            gone = origins.c.origin.in_(set(db.scalars(failed)).difference(present))
            db.execute(delete(origins).where(gone).filter_by(course=None))
            db.execute(update(origins).where(gone).values(error=None))


def save_teacher_choices(db: Connection, course: int, choices: TopicChoices) -> None:
    """Store a teacher's topic choices and ask for a refresh, which applies them within seconds."""
    db.execute(update(courses).filter_by(id=course).values(teacher_choices=choices.model_dump()))
    expire(db, course)
    advance(db, SharedCounter.MATERIALS_CHANGED)
