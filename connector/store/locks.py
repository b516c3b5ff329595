"""Lets one worker at a time do a named job. A lease ends with its holder's process."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from sqlalchemy import Connection, func, select
from sqlalchemy.exc import DBAPIError

from lector.connector.store.database import FROZEN_AFTER_S, Store


@contextmanager
def job_lock(store: Store, job: str, subject: str = "") -> Iterator[bool]:
    """Yields whether we hold it, without waiting. On SQLite, all subjects of a job share one lease."""
    with _on_file(store.path, job) if store.path else _on_server(store, f"{job} {subject}") as held:
        yield held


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
def _on_server(store: Store, name: str) -> Iterator[bool]:
    with store.connect() as db:
        held = db.scalar(select(func.pg_try_advisory_xact_lock(func.hashtextextended(name, 0))))
        done = threading.Event()
        heartbeat = threading.Thread(target=_keep_alive, args=(db, done), daemon=True)
        heartbeat.start()
        try:
            yield bool(held)
        finally:
            done.set()
            heartbeat.join()


def _keep_alive(db: Connection, done: threading.Event) -> None:
    """A frozen worker stops doing this, and the server then ends its lease."""
    with suppress(DBAPIError):
        while not done.wait(FROZEN_AFTER_S / 6):
            db.exec_driver_sql("SELECT 1")
