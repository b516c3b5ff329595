"""Claims dirty days, so that no other worker derives the same learner until we commit."""

from dataclasses import dataclass, field

from sqlalchemy import Connection

from lector.connector.store import bulk
from lector.connector.store.identities import identifiers
from lector.connector.store.locks import lock_dirty_days, lock_learners
from lector.connector.store.rows import LearnerDay
from lector.connector.store.schema.events import dirty
from lector.connector.store.shared_state import SharedCounter, counter
from lector.scoring.reading.versions import NEVER


@dataclass(slots=True)
class Claim:
    """One learner's dirty UTC days, with when the first became dirty and when a closing event came."""

    learner: int
    identifiers: list[int] = field(default_factory=list)
    days: set[int] = field(default_factory=set)
    since_us: int = NEVER
    closed_us: int | None = None

    @property
    def owners(self) -> set[int]:
        """The numbers under which this learner's times may be stored."""
        return {self.learner, *self.identifiers}


def claim(db: Connection, after: int, limit: int) -> tuple[list[Claim], int | None]:
    """Claim dirty days of identifiers above `after`. Also returns the next `after`, or None at the end."""
    rows = lock_dirty_days(db, after, limit)
    claims = {row.canonical: Claim(row.canonical) for row in rows}
    for number, learner in identifiers(db, claims).items():
        claims[learner].identifiers.append(number)
    locked = lock_learners(db, [owner for work in claims.values() for owner in work.owners])
    claims = {learner: work for learner, work in claims.items() if work.owners <= locked}
    watermark = counter(db, SharedCounter.RETENTION_WATERMARK)
    taken = []
    for row in rows:
        if work := claims.get(row.canonical):
            taken.append(day := LearnerDay(row.learner, row.utc_day))
            if day.utc_day >= watermark:
                work.days.add(day.utc_day)
            work.since_us = min(work.since_us, row.since_us)
            work.closed_us = work.closed_us or row.closed_us
    bulk.delete(db, dirty, taken)
    if len(rows) < limit:
        return list(claims.values()), None
    # The last learner may have more dirty days; go past them only if they could not be claimed.
    return list(claims.values()), rows[-1].learner - (rows[-1].canonical in claims)
