"""The store is busy for a long time."""

import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
from sqlalchemy import event

from lector.connector.admin import erasure
from lector.connector.service.metrics import Metrics
from lector.connector.service.supervisor import Supervisor
from lector.connector.store import writers
from lector.connector.store.database import Store
from lector.connector.store.shared_state import SharedCounter, advance
from lector.scoring.errors import LectorError
from tests.connector.web.reading_room import Room, view_of
from tests.services.server import wait_for

TRUNCATE = "PRAGMA wal_checkpoint(TRUNCATE)"
on_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


def write(store):
    with store.write() as db:
        advance(db, SharedCounter.TOO_OLD)


@pytest.mark.slow
def test_forty_readers_wait_or_are_told_to_retry_while_writers_are_held_up(site, monkeypatch):
    monkeypatch.setattr(writers, "_PATIENCE_S", 0.2)
    site.deck("a.md", ["Recursion", "Closures"])
    site.refresh()
    with closing(Room(site)) as room, ThreadPoolExecutor(40) as pool, Store(site.database) as other:
        browser = room.enter()
        view, now_ms = view_of(browser), site.store.clock() // 1000

        def report(number):
            action = {"kind": "turn", "at": now_ms + number, "left": 1, "shown": 2}
            return browser.post("reading", json={"ticket": view["ticket"], "actions": [action]})

        with other.write(exclusive=True):
            replies = [pool.submit(report, number) for number in range(40)]
            wait_for(lambda: sum(reply.done() for reply in replies) == 28)
            assert browser.get("decks").status_code == 200
            assert Metrics(site.store).registry.get_sample_value("lector_write_wait_seconds") > 0
        for number, reply in enumerate(reply.result(60) for reply in replies):
            if reply.status_code != 200:
                assert (reply.status_code, reply.headers["Retry-After"]) == (503, "2")
                reply = report(number)
            assert reply.json()["recorded"] == 1
    assert site.store.writers.longest_wait_s() == 0


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_a_task_that_gets_no_connection_does_not_end_the_service(site):
    supervisor, site.store.engine.pool._timeout = Supervisor(), 0.01
    with ExitStack() as stack:
        for _ in range(25):
            stack.enter_context(site.store.connect())
        assert "is busy" in str(supervisor.attempt("derive", lambda: write(site.store)))
    assert (supervisor.attempt("derive", lambda: write(site.store)), supervisor.crashed) == (None, False)


@on_sqlite
def test_the_file_is_rewritten_although_the_service_is_making_a_checkpoint(campus, monkeypatch):
    """The other checkpoint keeps its lock while it waits for a read, which ends at our first pause."""
    site, paused = campus.site, threading.Event()
    site.process(campus.reading)
    erasure.forget(site.store, "s0", void=False)

    def connect():
        return closing(
            sqlite3.connect(site.database, timeout=60, isolation_level=None, check_same_thread=False)
        )

    with connect() as reader, connect() as service, connect() as probe, ThreadPoolExecutor() as pool:

        def start_the_other_checkpoint(_, __, sql, *___):
            if "wal_checkpoint" in sql and not paused.is_set():
                reader.executescript("BEGIN; SELECT * FROM counters")
                write(site.store)
                pool.submit(wait_for, lambda: not service.execute(TRUNCATE).fetchone()[0])
                wait_for(lambda: probe.execute("PRAGMA wal_checkpoint").fetchone()[0])

        event.listen(site.store.engine, "before_cursor_execute", start_the_other_checkpoint)
        monkeypatch.setattr(
            erasure,
            "time",
            SimpleNamespace(sleep=lambda _: (paused.set(), reader.rollback(), time.sleep(0.1))),
        )
        try:
            erasure.scrub(site.store)
        finally:
            reader.rollback()
    assert paused.is_set()
    assert all(b"example.org s0" not in path.read_bytes() for path in site.folder.glob("lector.db*"))


@on_sqlite
def test_a_read_that_does_not_end_is_still_reported(site, monkeypatch):
    monkeypatch.setattr(erasure, "_CHECKPOINT_WAIT_S", 0.001)
    with site.store.read() as db, pytest.raises(LectorError, match="a long read"):
        db.exec_driver_sql("SELECT * FROM counters").all()
        erasure.scrub(site.store)
