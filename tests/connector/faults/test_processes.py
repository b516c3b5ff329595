"""Our own processes are killed, frozen or slow."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path
from random import Random

import pytest

from lector.connector.offline.simulation import write_reading
from tests.connector.faults.trial import freeze
from tests.connector.running import LECTOR, Running, settings_of
from tests.connector.site import told
from tests.connector.streams import reading_of, true_times
from tests.services.gates import PostgresGate
from tests.services.server import children, wait_for

# Spares the test most of the 30 seconds. A session without a timeout would still have none.
SHORTEN_TIMEOUT = """PERFORM set_config(name, (setting::int / 10)::text, true) FROM pg_settings
    WHERE name = 'idle_in_transaction_session_timeout'"""


def test_a_kill_in_any_stage_loses_nothing(trial):
    """Each service does the work in which the one before it was killed, and is killed in the next stage."""
    trial.feed(0.6)
    trial.kill_in("ingest")
    trial.kill_in("derive")
    assert trial.rows("SELECT * FROM dirty")
    trial.kill_in("statements")
    assert trial.rows("SELECT * FROM pending")
    # One kill hits two stages. The deck comes second, since a held refresh stops every other writer.
    with trial.reply_withheld() as publishing:
        trial.kill_in("refresh", publishing, trial.new_deck)
    assert trial.rows("SELECT number FROM versions") == {(1,)}
    trial.feed(1)
    with trial.service() as service:
        service.wait_for(lambda: service.logged("New matrix"))
        trial.finish(service)
    assert trial.rows("SELECT number FROM versions") == {(1,), (2,)}


@pytest.mark.parametrize("trial", ["postgres-learning_locker"], indirect=True)
def test_workers_join_leave_and_freeze(trial):
    with trial.service(name="first") as first:
        trial.progress(first, 0.2)
        with trial.service(name="second") as second:
            second.wait_for(lambda: second.logged("Started"))
            trial.new_deck()
            trial.progress(second, 0.2)
            second.wait_for(lambda: first.logged("New matrix") + second.logged("New matrix"))

            with PostgresGate(trial.site.database, "topic_times", then=SHORTEN_TIMEOUT) as gate:
                trial.feed(0.1)
                session, name = wait_for(gate.held)
                frozen, other = (first, second) if name == "first" else (second, first)
                thaw = freeze(frozen.process.pid)
                locks = f"SELECT relation::regclass::text FROM pg_locks WHERE pid = {session} AND granted"
                assert {("dirty",), ("topic_times",)} <= trial.rows(locks)
                days = trial.rows(f"""SELECT learner, utc_day FROM dirty JOIN pg_stat_activity
                    ON dirty.xmax = backend_xid WHERE pid = {session}""")
                assert days
            other.wait_for(lambda: not trial.rows(locks))
            other.wait_for(lambda: days.isdisjoint(trial.rows("SELECT learner, utc_day FROM dirty")))
            trial.progress(other, 0.2)
            thaw()
            frozen.wait_for(lambda: "the store" in frozen.output())
            trial.progress(frozen, 0.1)
            assert second.stop() == 0
            assert len(first.logged("New matrix") + second.logged("New matrix")) == 1
        assert first.stop() == 0
    with trial.service("--stages", "ingest"), trial.service("--stages", "derive,publish") as rest:
        trial.finish(rest)


def test_a_refresh_slower_than_the_session_timeout_holds_up_nothing(trial):
    def model_process():
        running = children(service.process.pid)
        return [
            pid for pid in running if b"refresh.model_worker" in Path(f"/proc/{pid}/cmdline").read_bytes()
        ]

    with trial.service() as service:
        trial.new_deck()
        thaw = freeze(*service.wait_for(model_process))
        try:
            trial.progress(service, 0.3)
            time.sleep(3)
            trial.progress(service, 0.3)
            assert service.logged("New matrix") == []
        finally:
            thaw()
        service.wait_for(lambda: service.logged("New matrix"))
        trial.finish(service)
        assert len(service.logged("New matrix")) == 1


@pytest.mark.slow
def test_a_killed_process_run_again_writes_each_statement_once(site):
    site.deck("a.md", [f"Topic{letter}" for letter in "abcdefghijklmnop"])
    site.refresh()
    reading, random = reading_of(site, learners=60, days=7), Random(1)
    events, out = site.folder / "events.jsonl", site.folder / "out.jsonl"
    write_reading(reading, events, "ebook", "UTC")
    call = [
        LECTOR,
        "process",
        site.courses / "c",
        events,
        "--db",
        site.database,
        "--out",
        out,
        "--method",
        "titles",
    ]

    def written():
        return out.stat().st_size if out.exists() else 0

    for begun in (site.slide_times, written, lambda: written() > 10**6):
        with subprocess.Popen(call, stderr=subprocess.DEVNULL) as process:
            wait_for(begun)
            time.sleep(random.uniform(0, 0.02))
            process.kill()
    subprocess.run(call, check=True, capture_output=True)
    sent = [json.loads(line) for line in out.read_text().splitlines()]
    assert sent and sent == site.statements()
    assert site.slide_times() == true_times(reading)
    assert told(sent) == (site.to_tell(), site.to_tell())


def test_sigterm_stops_the_service_whichever_thread_receives_it(sqlite_site):
    with Running(settings_of(sqlite_site), "--stages", "derive") as service:
        service.wait_for(lambda: service.logged("Started"))
        # Linux gives a signal for a thread's id to that thread, as it may do with any signal under load.
        threads = {int(path.name) for path in Path(f"/proc/{service.process.pid}/task").iterdir()}
        os.kill(min(threads - {service.process.pid}), signal.SIGTERM)
        assert service.process.wait(20) == 0
