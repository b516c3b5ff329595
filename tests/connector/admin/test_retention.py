import json
from collections import Counter

from sqlalchemy import func, select, update

from lector.adapters.parsed_records import Rejected
from lector.adapters.sinks.file import FileSink
from lector.connector.admin.retention import purge
from lector.connector.config.clock import system_clock
from lector.connector.store.dirty_days import event_days
from lector.connector.store.outbox import register_sinks
from lector.connector.store.schema.events import rejects
from lector.connector.store.schema.outbox import statements
from lector.scoring.reading.events import DAY, SECOND
from tests.connector.site import lector, sitting, told

TODAY = system_clock() // DAY


def days_ago(days, seconds=3600):
    return (TODAY - days) * DAY + seconds * SECOND


def purged(site, **periods):
    site.configure(retention=periods)
    totals = Counter()
    for kind, count in purge(site.store, site.settings):
        totals[kind] += count
    return +totals


def days_with_events(site):
    with site.store.read() as db:
        return [TODAY - day for day in event_days(db)]


def test_old_days_are_purged_and_sealed(site):
    site.deck("a.md", ["Recursion", "Closures"], modified="2020-01-01")
    old = sitting("alice", "a.md", days_ago(40), [10, 20])
    site.process(old, sitting("alice", "a.md", days_ago(3), [1, 2]))
    before, sent = site.slide_times(), site.statements()
    assert purged(site) == {}
    assert purged(site, events_days=30) == {"events": 3}
    assert days_with_events(site) == [3]

    assert site.runner.ingest([*old[:2], *sitting("bob", "a.md", days_ago(35), [5])]).too_old == 4
    lector("restate", "--rule", "--db", site.database)
    assert (site.slide_times(), site.statements()) == (before, sent)
    assert json.loads(lector("status", "--json", "--db", site.database).stdout)["backlog"]["too_old"] == 4

    # New topics reach a sealed day through its slide times.
    site.describe('[topics]\nhide = ["Closures"]\n')
    site.refresh()
    lector("restate", "--db", site.database)
    assert site.slide_times() == before
    assert {key[1] for key in site.topic_times()} == {"Recursion", ""}
    assert sum(site.topic_times().values()) == 33
    assert told(site.statements()) == (site.to_tell(), site.to_tell())


def test_a_sitting_across_the_seal_keeps_its_time(site):
    site.deck("a.md", ["Recursion", "Closures"], modified="2020-01-01")
    crossing = [sitting(f"u{days}", "a.md", days_ago(days, -10), [30, 5]) for days in range(26, 34)]
    site.process(*crossing)
    before = site.slide_times()
    assert purged(site, events_days=30)["events"]
    site.process(*crossing)
    lector("restate", "--rule", "--db", site.database)
    assert site.slide_times() == before
    assert sum(before.values()) == 8 * 35


def test_nothing_is_sealed_before_it_is_counted(site):
    site.deck("a.md", ["Recursion"], modified="2020-01-01")
    site.refresh()
    site.runner.ingest(sitting("alice", "a.md", days_ago(40), [10]))
    assert purged(site, events_days=30) == {}
    site.derive()
    site.configure(retention={"events_days": 30}, kafka={"servers": "127.0.0.1:1"})
    assert list(purge(site.store, site.settings)) == [], "the topic has never been read to its end"
    assert purged(site, events_days=30) == {"events": 2}
    assert sum(site.slide_times().values()) == 10


def test_sent_ids_outlive_their_bodies(site):
    site.deck("a.md", ["Recursion"], modified="2020-01-01")
    out = site.folder / "out.jsonl"
    register_sinks(site.store, ["file"])
    site.process(sitting("alice", "a.md", days_ago(3), [20]), [Rejected("old", "why", b"x")])
    with site.store.write() as db:
        db.execute(update(statements).values(made_us=days_ago(9)))
        db.execute(update(rejects).values(received_us=days_ago(9)))
    site.runner.ingest([Rejected("new", "why", b"x")])
    assert purged(site, statements_days=7, rejects_days=7) == {"rejects": 1}, "it is not sent yet"
    site.runner.publish(FileSink(out))
    assert purged(site, statements_days=7) == {"statements": 1}
    assert site.statements() == []

    site.process(sitting("alice", "a.md", days_ago(3), [5]))
    site.runner.publish(FileSink(out))
    first, void, last = sent = [json.loads(line) for line in out.read_text().splitlines()]
    assert (void["object"]["id"], last["result"]["duration"]) == (first["id"], "PT5.00S")
    assert told(sent) == (site.to_tell(), site.to_tell())
    with site.store.read() as db:
        assert db.scalar(select(func.min(rejects.c.source))) == "new"
