"""Keeps whom the teachers of a course have contacted or want left alone, with their notes."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from hashlib import blake2b
from typing import Literal

from sqlalchemy import Connection, delete, func, select

from lector.connector.store.database import Store, now_us, upsert
from lector.connector.store.persons import same_person
from lector.connector.store.queries.activity import CANONICAL
from lector.connector.store.schema.analytics import contacts
from lector.connector.store.schema.events import learners
from lector.scoring.calendar import from_us
from lector.scoring.reading.events import DAY

ContactKind = Literal["contacted", "left_alone"]
LONGEST_NOTE, MOST_CONTACTS = 2000, 100
_OWNED = contacts.join(learners, learners.c.id == contacts.c.learner)


@dataclass(frozen=True, slots=True)
class Contact:
    """A note on a student, who is off the list `until` then. `rank` was theirs in the whole class."""

    id: str
    kind: ContactKind
    note: str
    rank: int | None
    at: datetime
    until: datetime


def past_contacts(db: Connection, course: int, students: Collection[int]) -> dict[int, list[Contact]]:
    """Return the contacts of those of these students who have any, the newest first."""
    theirs = select(CANONICAL.label("student"), contacts).select_from(_OWNED)
    theirs = theirs.where(contacts.c.course == course, CANONICAL.in_(students))
    found: dict[int, list[Contact]] = {}
    for row in db.execute(theirs.order_by(contacts.c.made_us.desc(), contacts.c.id)):
        contact = Contact(row.id, row.kind, row.note, row.rank, from_us(row.made_us), from_us(row.until_us))
        found.setdefault(row.student, []).append(contact)
    return found


def off_the_list(db: Connection, course: int) -> dict[int, bool]:
    """Map all who have a contact, the latest first, to whether their newest one still keeps them off."""
    rows = select(CANONICAL, contacts.c.until_us > now_us(db)).select_from(_OWNED)
    found: dict[int, bool] = {}
    newest_first = rows.where(contacts.c.course == course).order_by(contacts.c.made_us.desc(), contacts.c.id)
    for student, off in db.execute(newest_first):
        found.setdefault(student, bool(off))
    return found


def save_contact(
    store: Store, course: int, student: int, kind: ContactKind, *, note: str, days: int, rank: int | None
) -> bool:
    """Add a contact, or renew an equal one of the same day. Returns False if the student has too many."""
    with store.write() as db:
        now = now_us(db)
        id = blake2b(f"{now // DAY} {kind} {note}".encode(), digest_size=8).hexdigest()
        others = (contacts.c.course == course, contacts.c.learner == student, contacts.c.id != id)
        if db.execute(select(func.count()).where(*others)).scalar_one() >= MOST_CONTACTS:
            return False
        # Somebody who was erased a moment ago gets no row.
        if db.scalar(select(learners.c.id).filter_by(id=student)):
            times = {"made_us": now, "until_us": now + days * DAY}
            upsert(
                db, contacts, course=course, learner=student, id=id, kind=kind, note=note, rank=rank, **times
            )
    return True


def end_pause(store: Store, course: int, student: int) -> None:
    """Put a student back on the list, and keep the notes."""
    with store.write() as db:
        now, theirs = now_us(db), contacts.c.learner.in_(same_person(db, student))
        running = contacts.update().where(contacts.c.course == course, theirs, contacts.c.until_us > now)
        db.execute(running.values(until_us=now))


def delete_contact(store: Store, course: int, student: int, id: str) -> None:
    with store.write() as db:
        theirs = contacts.c.learner.in_(same_person(db, student))
        db.execute(delete(contacts).filter_by(course=course, id=id).where(theirs))
