import json

import pytest

from lector.adapters.lrs.sink import LrsSink
from lector.adapters.xapi.parser import StatementParser
from lector.adapters.xapi.settings import ReaderSettings
from lector.adapters.xapi.simulated import statement_of
from lector.connector.config.clock import system_clock
from lector.connector.store.outbox import register_sinks
from lector.scoring.errors import UsageError
from tests.connector.running import settings_of
from tests.connector.site import lector, rows_of, sitting, told
from tests.services.proxy import FaultProxy


def exported(site, table):
    return rows_of(lector("export", table, "--db", site.database).stdout)


def test_rejected_records_count_once_the_settings_take_them(site):
    site.deck("a.md", ["Recursion", "Closures"])
    nested = json.loads("[" * 12 + "]" * 12)
    records = [
        json.dumps(statement_of(event) | {"attachments": nested}).encode()
        for event in sitting("alice", "a.md", "2024-04-08T09:00", [10, 20])
    ]
    records += [b"{not json", b" " * 9000 + records[0]]
    read = StatementParser(ReaderSettings(max_nesting=8, max_record_bytes=8000)).read
    site.process(*(read(record, f"log:{line}", system_clock()) for line, record in enumerate(records)))
    before = exported(site, "rejected")
    assert (len(before), site.slide_times()) == (5, {})

    out = site.folder / "out.jsonl"
    for _ in range(2):
        assert "2 rejected" in lector("retry", "--db", site.database, "--out", out).stderr
        assert exported(site, "rejected") == [row for row in before if row["source"] > "log:2"]
        assert sum(site.to_tell().values()) == 30
        assert [json.loads(line) for line in out.read_text().splitlines()] == site.statements()


def test_refused_statements_are_sent_again_unless_voided_since(site, learning_locker):
    learning_locker.clear()
    site.deck("a.md", ["Recursion", "Closures"])
    with FaultProxy(learning_locker) as proxy:
        proxy.refuse = lambda statement: "account" in statement["actor"] and "result" in statement
        site.process(sitting("alice", "a.md", "2024-04-08T09:00", [10, 20]))
        site.runner.publish(LrsSink(proxy.settings()))
    site.process(sitting("alice", "a.md", "2024-04-08T09:00", [10, 5]))
    assert len(exported(site, "refused")) == 2

    config = settings_of(site, lrs=learning_locker)
    assert "Queued 1 refused" in lector("retry", "--config", config).stderr
    assert exported(site, "refused") == []
    assert told(learning_locker.statements()) == (site.to_tell(), site.to_tell())


def test_a_sink_that_is_no_longer_used_can_be_dismissed(site):
    site.deck("a.md", ["Recursion"])
    register_sinks(site.store, ["file", "out"])
    site.process(sitting("alice", "a.md", "2024-04-08T09:00", [10]))
    config = settings_of(site, statements={"file": site.folder / "out.jsonl"})
    for name, message in (("file", "still name"), ("lrs", "it has file, out")):
        with pytest.raises(UsageError, match=message):
            lector("dismiss", "sink", name, "--config", config)
    assert "lacked 1 " in lector("dismiss", "sink", "out", "--config", config).stderr
    status = json.loads(lector("status", "--json", "--config", config).stdout)
    assert [(sink["name"], sink["queued"]) for sink in status["sinks"]] == [("file", 1)]
