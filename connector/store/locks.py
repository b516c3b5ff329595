"""The locks, and the order in which they are taken. That order is why workers never deadlock.

1. A *job lock* lets one worker at a time do a named job, such as sending to one sink. It is taken outside
   any transaction, nobody waits for it, and it ends with its holder's process.
2. The *store lock* opens every write transaction. Ingest, derive and publish share it. A change to what
   they build on (decks, aliases, rules, sinks) takes it exclusively, or work in flight would miss both the
   change and its dirty days. On SQLite it is always exclusive, so the rest concerns PostgreSQL alone.
3. The *identity lock* keeps new user names and the resolving of new identifiers apart, so that neither needs
   the store lock exclusively. Whoever saves user names shares it. Resolving takes it alone, and never waits.
4. *Row locks* last until the commit.
   - Ingest waits for rows. It takes the tables in one order (learners, materials, events, contexts,
     actions, context_learners, arrivals, tasks, questions, results, dirty,
     spellings, file_views, markers, rejects, counters, offsets, workers, feeds), and sorts each table's
     rows by key.
   - Derive locks dirty days and then learners, and the statement builder locks learners. Both skip what
     another worker has locked, and never wait. A learner's lock covers all their totals and series.
   - A change to an annotation waits for its learner's row, while it holds no other.
   - Erasure first stops ingest from taking the learner's records, and lets earlier writers end. Then it
     waits for the learner's row, and deletes rows that nobody else needs.
   - The `change` counter comes last in derive, because all workers wait for it until the commit.
"""

import threading
import time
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
_STORE_LOCK, _IDENTITY_LOCK = 0x4C454354, 0x4C454355
_POLL_S = 0.05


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


def share_identities(db: Connection) -> None:
    if db.dialect.name != "sqlite":
        db.exec_driver_sql(f"SELECT pg_advisory_xact_lock_shared({_IDENTITY_LOCK})")


def try_lock_identities(db: Connection) -> bool:
    attempt = f"SELECT pg_try_advisory_xact_lock({_IDENTITY_LOCK})"
    return db.dialect.name == "sqlite" or bool(db.exec_driver_sql(attempt).scalar())


def outlast_writers(store: _Store) -> None:
    """Wait until the write transactions that are open now have ended, without holding up later ones."""
    if store.path:
        return
    holders = f"""SELECT virtualtransaction FROM pg_locks JOIN pg_database ON pg_database.oid = database
        WHERE locktype = 'advisory' AND objid = {_STORE_LOCK} AND granted AND datname = current_database()"""
    with store.connect() as db:
        earlier = set(db.exec_driver_sql(holders).scalars())
        while earlier := earlier & set(db.exec_driver_sql(holders).scalars()):
            time.sleep(_POLL_S)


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
        with kept_alive(db):
            yield bool(locked)


@contextmanager
def kept_alive(db: Connection) -> Iterator[None]:
    """Keep a transaction's locks through a long block. A frozen worker cannot do this, and so loses them."""
    done = threading.Event()
    heartbeat = threading.Thread(target=_beat, args=(db, done), daemon=True)
    heartbeat.start()
    try:
        yield
    finally:
        done.set()
        heartbeat.join()


def _beat(db: Connection, done: threading.Event) -> None:
    with suppress(DBAPIError):
        while not done.wait(FROZEN_AFTER_S / 6):
            db.exec_driver_sql("SELECT 1")
