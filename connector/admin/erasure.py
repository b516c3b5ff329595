"""Erases one learner from every table."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection, Integer, delete, select, update

from lector.adapters.xapi import learner_search
from lector.adapters.xapi.outgoing.base import is_void, voiding
from lector.connector.store import identities, tombstones, usernames
from lector.connector.store.database import Store, now_us
from lector.connector.store.outbox import OutboxRow, enqueue
from lector.connector.store.queries.learners import find_learner, identifiers_of
from lector.connector.store.schema.base import all_tables
from lector.connector.store.schema.events import aliases, learners, rejects
from lector.connector.store.schema.outbox import deliveries, refusals, statements
from lector.connector.store.shared_state import SharedCounter, advance
from lector.scoring.errors import LectorError


@dataclass(frozen=True, slots=True)
class ErasureResult:
    identifiers: int
    events: int
    rejects: int
    statements: int
    voided: int


def forget(store: Store, typed: str, *, void: bool) -> ErasureResult | None:
    """Erase a learner in one transaction. Returns None if that was done before. Raises UsageError."""
    while identities.resolve_batch(store):
        pass
    with store.write(exclusive=True) as db:
        learner = find_learner(db, typed)
        return None if learner is None else _erase(db, _with_newcomers(db, learner), void)


def scrub(store: Store) -> None:
    """Rewrite a SQLite file and empty its log, since deleted rows linger in both."""
    if not store.path:
        return
    with store.connect() as db:
        db.exec_driver_sql("VACUUM")
        if db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
            raise LectorError(f"a long read keeps old rows in {store}-wal; run this again once it has ended")


def _with_newcomers(db: Connection, learner: str) -> set[str]:
    """Return all of a learner's identifiers, also those that a running service has only just met."""
    unresolved = db.scalars(select(learners.c.key).where(~learners.c.linked)).all()
    canonical = identities.canonical_keys(db, unresolved)
    return identifiers_of(db, learner) | {key for key in unresolved if canonical[key] == learner}


def _erase(db: Connection, keys: set[str], void: bool) -> ErasureResult:
    tombstones.add(db, keys | set(map(learner_search.bare, keys)))
    numbers = db.scalars(select(learners.c.id).where(learners.c.key.in_(keys))).all()
    voided = _dequeue(db, numbers, void)
    counts = {
        table.name: db.execute(delete(table).where(table.c.learner.in_(numbers))).rowcount
        for table in all_tables().sorted_tables
        if "learner" in table.c and isinstance(table.c.learner.type, Integer)
    }
    db.execute(delete(aliases).where(aliases.c.alias.in_(keys) | aliases.c.learner.in_(keys)))
    usernames.erase(db, keys)
    db.execute(delete(learners).where(learners.c.id.in_(numbers)))
    advance(db, SharedCounter.CACHE_EPOCH)
    return ErasureResult(
        len(numbers), counts["events"] + counts["actions"], _erase_rejects(db), counts["statements"], voided
    )


def _dequeue(db: Connection, numbers: Collection[int], void: bool) -> int:
    """Take the learner's statements off the queues. Voids name nobody, and still have to go out."""
    rows = db.execute(select(statements).where(statements.c.learner.in_(numbers)).order_by("id")).all()
    voids = {row.id for row in rows if row.body and is_void(row.body)}
    for number in voids:
        db.execute(update(statements).filter_by(id=number).values(course=0, day=0, learner=0, topic=0))
    theirs = select(statements.c.id).where(statements.c.learner.in_(numbers))
    for table in (deliveries, refusals):
        db.execute(delete(table).where(table.c.statement.in_(theirs)))
    # Also those still queued: a sink may have taken one without our having noted it.
    targets = [row for row in rows if void and row.id not in voids and (row.live or not row.topic)]
    now = now_us(db)
    enqueue(
        db, [OutboxRow(*voiding(row.uuid, now), 0, 0, 0, 0, 0, 0, now, now, row.only_sink) for row in targets]
    )
    return len(targets)


def _erase_rejects(db: Connection) -> int:
    rows = db.execute(select(rejects.c.id, rejects.c.record).execution_options(yield_per=20))
    theirs = [row.id for row in rows if tombstones.erased(db, learner_search.named_in(row.record))]
    for number in theirs:
        db.execute(delete(rejects).filter_by(id=number))
    return len(theirs)
