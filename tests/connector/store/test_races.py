"""The three races between workers on PostgreSQL. Triggers hold each transaction where the race needs it."""

import json
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace
from sqlalchemy import text

from lector.adapters.parsed_records import Void
from lector.adapters.sinks.file import FileSink
from lector.connector.pipeline.publish import publish
from tests.connector.site import sitting, told
from tests.services.gates import PostgresGate, blocked_sessions
from tests.services.server import wait_for

pytestmark = pytest.mark.parametrize("database", ["postgres"], indirect=True)

DAY = "2024-04-08"


def reading(learner, hour, seconds):
    return sitting(learner, "a.md", f"{DAY}T{hour:02}:00", seconds)


def seconds_by_page(site, learner):
    return {key[2]: seconds for key, seconds in site.slide_times().items() if key[0] == learner}


@pytest.fixture
def start(site):
    """Runs a function in another thread, on a site where ann and bob have read page 1 for 10 seconds."""
    site.deck("a.md", ["Recursion", "Closures"])
    site.process(reading("ann", 8, [10]), reading("bob", 8, [10]))
    with ThreadPoolExecutor() as pool:
        yield pool.submit


def wait_until_blocked_or_done(site, second):
    """Let a second worker go as far as it can while the first is held."""
    wait_for(lambda: second.done() or blocked_sessions(site.database) == 2)


@pytest.mark.parametrize(
    "where",
    [{"table": "dirty", "on": "DELETE", "at": "before"}, {"table": "slide_times", "at": "commit"}],
    ids=["day locked", "totals written"],
)
def test_an_event_that_arrives_while_derive_holds_its_day_is_not_lost(site, start, where):
    site.runner.ingest(reading("ann", 9, [20]))
    with PostgresGate(site.database, "events", at="commit") as ingest_gate:
        with PostgresGate(site.database, **where) as derive_gate:
            deriving = start(site.runner.derive)
            wait_for(derive_gate.held)
            ingesting = start(site.runner.ingest, reading("ann", 10, [40]))
            wait_until_blocked_or_done(site, ingesting)
        deriving.result(60)
        wait_for(ingest_gate.held)
        assert seconds_by_page(site, "ann") == {1: 30}
    ingesting.result(60)
    site.derive()
    assert seconds_by_page(site, "ann") == {1: 70}


def test_derive_leaves_a_day_dirty_while_an_event_for_it_is_uncommitted(site, start):
    site.runner.ingest(reading("ann", 9, [20]) + reading("bob", 9, [20]))
    with PostgresGate(site.database, "events", at="commit") as gate:
        ingesting = start(site.runner.ingest, reading("ann", 10, [40]))
        wait_for(gate.held)
        start(site.runner.derive).result(60)
        assert seconds_by_page(site, "bob") == {1: 30}
    ingesting.result(60)
    site.derive()
    assert seconds_by_page(site, "ann") == {1: 70}


@pytest.mark.parametrize("order", ["void first", "target first"])
def test_a_void_and_its_target_in_concurrent_transactions(site, start, order):
    opening, turn, closing = reading("ann", 9, [20, 40])
    target = replace(closing, id=uuid.uuid4().bytes)
    site.process([opening, turn])
    first, second = (Void(target.id), target) if order == "void first" else (target, Void(target.id))
    # Each has an event source of its own, so that no shared checkpoint row puts them in order.
    with PostgresGate(site.database, "feeds", at="commit") as gate:
        one = start(site.runner.ingest, [first], "one")
        wait_for(gate.held)
        other = start(site.runner.ingest, [second], "other")
        wait_until_blocked_or_done(site, other)
    counts = one.result(60) + other.result(60)
    assert (counts.reading, counts.voids) == (1, 1)
    site.derive()
    assert seconds_by_page(site, "ann") == {1: 30}

    # The same event counts if nothing voids it.
    site.process([replace(target, id=uuid.uuid4().bytes)])
    assert seconds_by_page(site, "ann") == {1: 30, 2: 40}


def test_a_statement_that_commits_late_with_a_lower_id_is_delivered(site, start):
    out = site.folder / "out.jsonl"

    def send():
        return sum(len(sent.batch) for sent in publish(site.store, FileSink(out)))

    def stored_ids():
        with site.store.read() as db:
            return set(db.scalars(text("SELECT id FROM statements")))

    assert site.runner.publish(FileSink(out)) == 2
    site.runner.ingest(reading("ann", 9, [20]))
    with PostgresGate(site.database, "statements", at="commit") as gate:
        late = start(site.derive)
        wait_for(gate.held)
        site.runner.ingest(reading("bob", 9, [40]))
        assert start(site.derive).result(60) == 1
        assert send() == 1
        delivered = stored_ids()
    assert late.result(60) == 1
    (late_id,) = stored_ids() - delivered
    assert late_id < max(delivered)

    assert send() == 1
    sent = [json.loads(line) for line in out.read_text().splitlines()]
    totals = {("ann", "Recursion", DAY, None): 30, ("bob", "Recursion", DAY, None): 50}
    assert (len(sent), told(sent)) == (4, (totals, totals))
