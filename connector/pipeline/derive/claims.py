"""Takes dirty marks, so that no other worker derives the same learner until we commit."""

from collections.abc import Collection
from dataclasses import dataclass, field

from sqlalchemy import Connection, select

from lector.connector.store import bulk
from lector.connector.store.identities import identifiers
from lector.connector.store.schema.events import dirty, learners
from lector.connector.store.shared_state import SharedCounter, counter


@dataclass(slots=True)
class Claim:
    """One learner's work. `owners` may hold stored times: the identifiers, and the learner's own row."""

    learner: int
    identifiers: list[int] = field(default_factory=list)
    days: set[int] = field(default_factory=set)
    since_us: int = 2**62
    closed_us: int | None = None

    @property
    def owners(self) -> set[int]:
        return {self.learner, *self.identifiers}


def lock_learners(db: Connection, numbers: Collection[int]) -> set[int]:
    """Lock those of these learners that no other worker has."""
    query = select(learners.c.id).where(learners.c.id.in_(numbers))
    return set(db.scalars(query.with_for_update(skip_locked=True, key_share=True)))


def claim(db: Connection, after: int, limit: int) -> tuple[list[Claim], int | None]:
    """Claim the marks of identifiers above `after`, and say where to go on; None at the end."""
    query = (
        select(dirty, learners.c.canonical)
        .join(learners, learners.c.id == dirty.c.learner)
        .where(dirty.c.learner > after, learners.c.linked)
        .order_by(dirty.c.learner, dirty.c.utc_day)
    )
    marks = db.execute(query.limit(limit).with_for_update(skip_locked=True, of=dirty)).all()
    claims = {mark.canonical: Claim(mark.canonical) for mark in marks}
    for number, learner in identifiers(db, claims):
        claims[learner].identifiers.append(number)
    locked = lock_learners(db, [owner for work in claims.values() for owner in work.owners])
    claims = {learner: work for learner, work in claims.items() if work.owners <= locked}
    watermark = counter(db, SharedCounter.RETENTION_WATERMARK)
    taken = []
    for number, day, since_us, closed_us, learner in marks:
        if work := claims.get(learner):
            taken.append((number, day))
            if day >= watermark:
                work.days.add(day)
            work.since_us = min(work.since_us, since_us)
            work.closed_us = work.closed_us or closed_us
    bulk.delete(db, dirty, "learner utc_day", taken)
    if len(marks) < limit:
        return list(claims.values()), None
    # The last learner may have more marks; go past them only if they could not be taken.
    return list(claims.values()), marks[-1].learner - (marks[-1].canonical in claims)
