"""Our statements name a learner as the source does, because an LRS compares agents letter by letter."""

import json
from itertools import permutations

import pytest

from lector.adapters.sinks.file import FileSink
from lector.connector.admin.erasure import forget
from lector.connector.admin.restore.reconcile import import_statements
from lector.connector.admin.restore.sink_scan import SinkScan
from lector.connector.store.schema.events import spellings
from lector.connector.store.surrogate_ids import event_id
from lector.scoring.progress import silent
from tests.adapters.xapi.statements import AS, X, read, statement
from tests.connector.site import HOME, Site

PLAIN = {"account": {"homePage": HOME, "name": "2549"}}
BOOKROLL = {"account": {"homePage": f"{HOME}/", "name": "Learner:2549"}}
WITH_UUID = {"account": {"homePage": HOME, "name": "2549@0a1b2c3d-0000-4000-8000-00000000000a"}}


def reading(actor, start="2024-04-07T09:00"):
    """Ten seconds on page 1, in statements without ids."""
    common = {"actor": actor, "object": {"id": "https://r.example.org/a.md"}}
    end = {"extensions": {X + "endPosition": 1}}
    opening = statement(AS + "open", timestamp=f"{start}:00Z", **common)
    return read([opening, statement(AS + "close", timestamp=f"{start}:10Z", result=end, **common)])


def sent(site):
    """The actor and total of each statement."""
    return [
        ({key: value for key, value in one["actor"].items() if key != "objectType"}, total)
        for one in site.statements()
        for total in one["result"]["extensions"].values()
    ]


@pytest.mark.parametrize(
    "actor",
    [
        BOOKROLL,
        WITH_UUID,
        {"account": {"homePage": "https://LMS.example.org", "name": " ann "}},
        {"mbox": "mailto:Ann@Example.ORG"},
        {"mbox_sha1sum": "AB" * 20},
    ],
)
def test_the_actor_is_written_as_the_source_wrote_it(sqlite_site, actor):
    sqlite_site.deck("a.md", ["Recursion"])
    sqlite_site.process(reading(actor | {"name": "Secret Name"}))
    assert sent(sqlite_site) == [(actor, 10)]


def test_an_address_without_its_scheme_is_made_a_valid_agent(sqlite_site):
    sqlite_site.deck("a.md", ["Recursion"])
    sqlite_site.process(reading({"mbox": "Ann@Example.ORG"}))
    assert sent(sqlite_site) == [({"mbox": "mailto:Ann@Example.ORG"}, 10)]


def test_a_series_keeps_its_actor_and_a_new_one_follows_the_source(site):
    site.deck("a.md", ["Recursion"])
    site.process(reading(PLAIN, "2024-04-05T09:00"))
    site.process(reading(BOOKROLL, "2024-04-05T10:00"), reading(BOOKROLL, "2024-04-06T09:00"))
    site.process(reading(PLAIN, "2024-04-06T10:00"), reading(PLAIN, "2024-04-07T09:00"))
    assert sent(site) == [(PLAIN, 10), (PLAIN, 20), (BOOKROLL, 10), (BOOKROLL, 20), (PLAIN, 10)]

    forget(site.store, "2549", void=False)
    with site.store.read() as db:
        assert not db.execute(spellings.select()).all()


def test_the_newest_reading_decides_in_any_order(site):
    login = read(statement("https://example.org/logged-in", actor=PLAIN))
    for batches in permutations([reading(WITH_UUID, "2024-04-05T09:00"), reading(BOOKROLL), login]):
        for batch in batches:
            site.runner.ingest(batch)
        with site.store.write() as db:
            assert [row.spelling for row in db.execute(spellings.select())] == [
                f"account {HOME}/ Learner:2549"
            ]
            db.execute(spellings.delete())


def test_two_spellings_of_one_statement_are_one_event():
    assert list(map(event_id, reading(BOOKROLL))) == list(map(event_id, reading(PLAIN)))


def test_a_restored_store_goes_on_under_the_actor_that_the_sink_has(sqlite_site, tmp_path):
    sqlite_site.deck("a.md", ["Recursion"])
    sqlite_site.process(reading(BOOKROLL))
    sink = tmp_path / "sink.jsonl"
    sink.write_text("".join(json.dumps(one) + "\n" for one in sqlite_site.statements()))
    with Site(tmp_path, str(tmp_path / "restored.db")) as restored:
        restored.refresh()
        restored.runner.ingest(reading(BOOKROLL) + reading(PLAIN, "2024-04-07T10:00"))
        restored.runner.derive()
        SinkScan(restored.store, silent).scan([FileSink(sink)])
        assert sum(import_statements(restored.store, voiding=True)) == 1
        restored.derive()
        assert sent(restored) == [(BOOKROLL, 10), (BOOKROLL, 20)]
