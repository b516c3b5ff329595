"""Records the last scan of each course source."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from lector.adapters.materials.base import Listing
from lector.connector.config.settings import Settings
from lector.connector.store import surrogate_ids
from lector.connector.store.schema.courses import courses, origins
from lector.connector.store.shared_state import SharedCounter, advance
from lector.scoring.topic_choices import TopicChoices


@dataclass(frozen=True, slots=True)
class Scan:
    """A listing, taken no earlier than `time_us`. The fingerprint covers all that an update depends on."""

    origin: str
    listing: Listing
    time_us: int
    fingerprint: str


@dataclass(frozen=True, slots=True)
class LastScan:
    """What the store knows of a source's last scan. `fingerprint` is None where a scan is wanted at once."""

    course: str | None = None
    fingerprint: str | None = None
    seen_us: int | None = None
    error: str | None = None
    warned: bool = False
    teacher_choices: Any = None


def fingerprint(listing: Listing, settings: str, teacher_choices: Any) -> str:
    return surrogate_ids.digest(
        msgspec.msgpack.encode((listing, settings, teacher_choices), enc_hook=repr)
    ).hex()


def settings_text(settings: Settings) -> str:
    return settings.model.model_dump_json(exclude={"device", "precision"}) + settings.decks.model_dump_json()


def last_scans(db: Connection, origin: str | None = None) -> dict[str, LastScan]:
    query = select(origins, courses.c.iri, courses.c.teacher_choices).outerjoin(
        courses, courses.c.id == origins.c.course
    )
    return {
        row.origin: LastScan(
            row.iri, row.fingerprint, row.seen_us, row.error, bool(row.warnings), row.teacher_choices
        )
        for row in db.execute(query if origin is None else query.where(origins.c.origin == origin))
    }


def last_seen_us(db: Connection, course: int) -> int:
    return db.scalar(select(func.max(origins.c.seen_us)).filter_by(course=course)) or 0


def save_unchanged(db: Connection, scans: Collection[Scan]) -> None:
    """Record scans that found no change, unless another worker has stored newer content meanwhile."""
    same = (origins.c.origin == bindparam("source")) & (origins.c.fingerprint == bindparam("digest"))
    rows = [{"source": scan.origin, "digest": scan.fingerprint, "time": scan.time_us} for scan in scans]
    if rows:
        seen = update(origins).where(same).values(seen_us=bindparam("time"), error=None)
        db.execute(seen, sorted(rows, key=lambda row: str(row["source"])))


def save_scan(db: Connection, scan: Scan, course: int, warnings: Sequence[str]) -> int | None:
    """Record a scan, and return the course that this source had before, if it was another."""
    previous = db.scalar(select(origins.c.course).filter_by(origin=scan.origin))
    db.execute(delete(origins).where((origins.c.origin == scan.origin) | (origins.c.course == course)))
    values = {"course": course, "fingerprint": scan.fingerprint, "seen_us": scan.time_us}
    db.execute(insert(origins).values(origin=scan.origin, warnings=warnings, **values))
    return previous if previous != course else None


def save_error(db: Connection, origin: str, message: str) -> None:
    message = message.replace("\0", "")
    if not db.execute(update(origins).filter_by(origin=origin).values(error=message)).rowcount:
        db.execute(insert(origins).values(origin=origin, error=message, warnings=[]))


def save_teacher_choices(db: Connection, course: int, choices: TopicChoices) -> None:
    """Store a teacher's topic choices and ask for a refresh, which applies them within seconds."""
    db.execute(update(courses).filter_by(id=course).values(teacher_choices=choices.model_dump()))
    db.execute(update(origins).filter_by(course=course).values(fingerprint=None))
    advance(db, SharedCounter.MATERIALS_CHANGED)
