"""Erases one learner from every table, while the service goes on with all the others."""

import time
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection, delete, select, update

from lector.adapters.xapi import learner_search
from lector.adapters.xapi.outgoing.base import is_void, voiding
from lector.connector.store import bulk, identities, tombstones, usernames
from lector.connector.store.database import Store, now_us
from lector.connector.store.learner_rows import learner_tables, of_learners
from lector.connector.store.locks import outlast_writers, wait_for_learner
from lector.connector.store.outbox import Delivery, OutboxRow, enqueue
from lector.connector.store.queries.learners import find_learner, identifiers_of
from lector.connector.store.schema.events import aliases, dirty, events, learners, rejects
from lector.connector.store.schema.outbox import deliveries, refusals, sinks, statements
from lector.connector.store.shared_state import SharedCounter, advance
from lector.connector.store.statement_bodies import bodies
from lector.scoring.errors import LectorError

_CHECKPOINT_TRIES, _CHECKPOINT_WAIT_S = 120, 0.5


@dataclass(frozen=True, slots=True)
class ErasureResult:
    identifiers: int
    events: int
    rejects: int
    statements: int
    voided: int


def forget(store: Store, typed: str, *, void: bool) -> ErasureResult | None:
    """Erase a learner. Returns None if that was done before. Raises UsageError.

    If this is cut short, calling it again finishes the work.
    """
    while identities.resolve_batch(store):
        pass
    with store.read() as db:
        if (learner := find_learner(db, typed)) is None:
            return None
    keys: set[str] = set()
    while (found := _keep_out(store, learner)) - keys:
        # A writer that began earlier may yet store their reading, even under another identifier.
        keys |= found
        outlast_writers(store)
    erased_rejects = _erase_rejects(store)
    with store.write() as db:
        named = select(learners.c.id).where(learners.c.key.in_(keys)).order_by(learners.c.id)
        numbers = [number for number in db.scalars(named).all() if wait_for_learner(db, number)]
        voided = _dequeue(db, numbers, void)
        counts = _delete_rows(db, numbers)
        db.execute(delete(aliases).where(aliases.c.alias.in_(keys) | aliases.c.learner.in_(keys)))
        usernames.erase(db, keys)
        db.execute(delete(learners).where(learners.c.id.in_(numbers)))
        advance(db, SharedCounter.CACHE_EPOCH)
    if not store.path:
        # A writer that had their number already, as from a session, may have added a row meanwhile.
        outlast_writers(store)
        with store.write() as db:
            voided += _dequeue(db, numbers, void)
            _delete_rows(db, numbers)
    stored = counts["events"] + counts["actions"]
    return ErasureResult(len(numbers), stored, erased_rejects, counts["statements"], voided)


def scrub(store: Store) -> None:
    """Rewrite a SQLite file and empty its log, since deleted rows linger in both."""
    if not store.path:
        return
    with store.connect() as db:
        db.detach()  # The pool must not keep the short timeout.
        db.exec_driver_sql("VACUUM")
        # While a checkpoint waits for a reader it stops all writers, and beside another one it fails at once.
        db.exec_driver_sql(f"PRAGMA busy_timeout = {round(1000 * _CHECKPOINT_WAIT_S)}")
        for _ in range(_CHECKPOINT_TRIES):
            if not db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                return
            time.sleep(_CHECKPOINT_WAIT_S)
    raise LectorError(f"a long read keeps old rows in {store}-wal; run this again once it has ended")


def _keep_out(store: Store, learner: str) -> set[str]:
    """Stop new records of a learner from being stored, and return all their identifiers."""
    with store.write() as db:
        unresolved = db.scalars(select(learners.c.key).where(~learners.c.linked)).all()
        theirs = {key for key, to in identities.canonical_keys(db, unresolved).items() if to == learner}
        keys = {learner, *theirs, *identifiers_of(db, learner).difference(unresolved)}
        tombstones.add(db, keys | set(map(learner_search.bare, keys)))
        for key in sorted(keys):
            db.execute(update(learners).filter_by(key=key).values(erasing=True))
    return keys


def _delete_rows(db: Connection, numbers: Collection[int]) -> dict[str, int]:
    # A void in ingest may still want their rows: in `events`, then in `actions`, and last in `dirty`.
    tables = sorted(learner_tables(), key=lambda table: (table is not events, table is dirty))
    return {
        table.name: db.execute(delete(table).where(of_learners(db, table, numbers))).rowcount
        for table in tables
    }


def _dequeue(db: Connection, numbers: Collection[int], void: bool) -> int:
    """Take the learner's statements off the queues. Voids name nobody, and still have to go out."""
    rows = db.execute(select(statements).where(statements.c.learner.in_(numbers)).order_by("id")).all()
    voids = {row.id for row, body in zip(rows, bodies(db, rows), strict=True) if is_void(body)}
    for number in voids:
        db.execute(update(statements).filter_by(id=number).values(course=0, day=0, learner=0, topic=0))
    rows = [row for row in rows if row.id not in voids]
    queued = [Delivery(sink, row.id) for sink in db.scalars(select(sinks.c.name)).all() for row in rows]
    for table in (deliveries, refusals):
        bulk.delete(db, table, queued)
    # Also those still queued: a sink may have taken one without our having noted it.
    targets = [row for row in rows if void and (row.live or not row.topic)]
    now = now_us(db)
    enqueue(
        db, [OutboxRow(*voiding(row.uuid, now), 0, 0, 0, 0, 0, 0, now, now, row.only_sink) for row in targets]
    )
    return len(targets)


def _erase_rejects(store: Store) -> int:
    """Search the rejected records, which no index can serve, without holding a lock."""
    with store.read() as db:
        rows = db.execute(select(rejects.c.id, rejects.c.record).execution_options(yield_per=20))
        theirs = []
        for some in rows.partitions():
            named = {row.id: learner_search.named_in(row.record) for row in some}
            gone = tombstones.erased(db, set().union(*named.values()))
            theirs += [number for number, names in named.items() if not gone.isdisjoint(names)]
    with store.write() as db:
        for number in theirs:
            db.execute(delete(rejects).filter_by(id=number))
    return len(theirs)
