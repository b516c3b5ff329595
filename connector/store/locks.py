"""The locks, and the order in which they are taken. That order is why workers never deadlock.

1. A *job lock* lets one worker at a time do a named job, such as sending to one sink. It is taken outside
   any transaction, nobody waits for it, and it ends with its holder's process.
2. The *store lock* opens every write transaction. Ingest, derive and publish share it. A change to what
   they build on (decks, aliases, rules, sinks) takes it exclusively, or work in flight would miss both the
   change and its dirty days. On SQLite it is always exclusive, so the rest concerns PostgreSQL alone.
3. *Row locks* last until the commit.
   - Ingest waits for rows. It takes the tables in one order (learners, materials, events, contexts,
     actions, context_learners, arrivals, tasks, questions, results, dirty,
     spellings, file_views, markers, rejects, counters, offsets, workers, feeds), and sorts each table's
     rows by key.
   - Derive locks dirty days and then learners, and the statement builder locks learners. Both skip what
     another worker has locked, and never wait. A learner's lock covers all their totals and series.
   - A change to an annotation waits for its learner's row, while it holds no other.
   - The `change` counter comes last in derive, because all workers wait for it until the commit.
"""

import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, Protocol

from filelock import FileLock, Timeout
from sqlalchemy import Connection, Row, func, select
from sqlalchemy.exc import DBAPIError

from lector.connector.store.schema.events import dirty, learners

FROZEN_AFTER_S = 30
"""PostgreSQL drops a client that holds locks and is silent for this long, so that others can go on."""
_STORE_LOCK = 0x4C454354


class _Store(Protocol):
    @property
    def path(self) -> Path | None: ...
    def connect(self) -> AbstractContextManager[Connection]: ...


@contextmanager
def job_lock(store: _Store, job: str, subject: str = "") -> Iterator[bool]:
    """Try to lock a job, and yield whether we got it. On SQLite, all subjects of a job share one lock."""
    with _on_file(store.path, job) if store.path else _on_server(store, f"{job} {subject}") as locked:
        yield locked


def lock_store(db: Connection, *, exclusive: bool) -> None:
    """Begin a write transaction by taking the store lock."""
    advisory = f"SELECT pg_advisory_xact_lock{'' if exclusive else '_shared'}({_STORE_LOCK})"
    db.exec_driver_sql("BEGIN IMMEDIATE" if db.dialect.name == "sqlite" else advisory)


def lock_dirty_days(db: Connection, after: int, limit: int) -> Sequence[Row[*tuple[Any, ...]]]:
    """Lock and return the free dirty days of resolved identifiers above `after`, each with `canonical`."""
    query = select(dirty, learners.c.canonical).join(learners, learners.c.id == dirty.c.learner)
    query = query.where(dirty.c.learner > after, learners.c.linked).order_by(*dirty.primary_key)
    return db.execute(query.limit(limit).with_for_update(skip_locked=True, of=dirty)).all()


def lock_learners(db: Connection, numbers: Collection[int]) -> set[int]:
    """Lock and return those of these learners that no other worker has locked."""
    query = select(learners.c.id).where(learners.c.id.in_(numbers))
    return set(db.scalars(query.with_for_update(skip_locked=True, key_share=True)))


def wait_for_learner(db: Connection, number: int) -> bool:
    """Lock one identifier's row, waiting if need be. Returns False if its learner was erased."""
    return bool(db.scalar(select(learners.c.id).filter_by(id=number).with_for_update(key_share=True)))


@contextmanager
def _on_file(database: Path, job: str) -> Iterator[bool]:
    lock = FileLock(f"{database.resolve()}.{job}.lock", blocking=False)
    with suppress(Timeout):
        lock.acquire()
    try:
        yield lock.is_locked
    finally:
        lock.release()


@contextmanager
def _on_server(store: _Store, name: str) -> Iterator[bool]:
    with store.connect() as db:
        locked = db.scalar(select(func.pg_try_advisory_xact_lock(func.hashtextextended(name, 0))))
        done = threading.Event()
        heartbeat = threading.Thread(target=_keep_alive, args=(db, done), daemon=True)
        heartbeat.start()
        try:
            yield bool(locked)
        finally:
            done.set()
            heartbeat.join()


def _keep_alive(db: Connection, done: threading.Event) -> None:
    """Keep the lock's connection busy. A frozen worker stops doing this, and so loses the lock."""
    with suppress(DBAPIError):
        while not done.wait(FROZEN_AFTER_S / 6):
            db.exec_driver_sql("SELECT 1")
