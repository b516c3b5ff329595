"""Stores who is enrolled. A teacher's own reading is left out, so a change of role makes days dirty."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete, insert, select

from lector.adapters.materials.base import Enrolment
from lector.connector.store import bulk, surrogate_ids
from lector.connector.store.dirty_days import days_of, mark_dirty
from lector.connector.store.identities import identifiers
from lector.connector.store.schema.courses import members
from lector.connector.store.schema.events import learners


def save_roster(db: Connection, course: int, roster: Sequence[Enrolment]) -> None:
    """Replace a course's roster. Needs an exclusive transaction."""
    by_key = {member.learner: member for member in roster}
    numbers = surrogate_ids.learner_numbers(db, by_key)
    listed = {number: by_key[key] for key, number in numbers.items()}
    taught = set(db.scalars(select(members.c.learner).filter_by(course=course, teacher=True)))
    db.execute(delete(members).filter_by(course=course))
    if listed:
        rows = [
            {
                "learner": number,
                "teacher": who.teacher,
                "name": who.name.replace("\0", ""),
                "groups": who.groups,
                "score": who.score,
            }
            for number, who in listed.items()
        ]
        db.execute(insert(members).values(course=course), rows)
    changed = taught ^ {number for number, who in listed.items() if who.teacher}
    # An identifier that is not resolved yet has its days marked when it is.
    resolved = bulk.lookup(db, learners.c.id, changed, learners.c.canonical).values()
    mark_dirty(db, days_of(db, identifiers(db, set(filter(None, resolved)))))
