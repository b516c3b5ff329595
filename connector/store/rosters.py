"""Who is enrolled in a course. A teacher's own reading is left out, so a change of role derives again."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete, insert, select

from lector.adapters.materials.base import Enrolment
from lector.connector.store import bulk, days, surrogate_ids
from lector.connector.store.identities import identifiers
from lector.connector.store.schema.courses import members
from lector.connector.store.schema.events import learners


def save_roster(db: Connection, course: int, roster: Sequence[Enrolment]) -> None:
    """Needs a transaction that runs alone."""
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
    # An identifier that is not linked yet has its days marked when it is.
    linked = bulk.select(db, learners, "id", [(number,) for number in changed], columns="canonical")
    everyone = identifiers(db, {canonical for (canonical,) in linked if canonical is not None})
    days.mark(db, days.days_of(db, [number for number, _ in everyone]))
