"""What is told, and when."""

import json
import uuid

import tincan
from msgspec.structs import replace

from lector.adapters.parsed_records import Void
from lector.adapters.xapi.outgoing.base import NAMESPACE, serialise
from lector.adapters.xapi.parser import StatementParser
from lector.connector.config.clock import system_clock
from lector.connector.pipeline.derive.stage import derive
from lector.connector.pipeline.statements.stage import build_statements
from lector.connector.store.course_cache import CourseCache
from tests.connector.site import EXTENSION, HOME, VOIDED, sitting

LECTURE = '[[lectures]]\nstart = "2024-04-10 09:00"\nend = "2024-04-10 10:30"'
DAY = "2024-04-10T"


def with_ids(events, first=0):
    return [replace(event, id=bytes([first + n]) * 16) for n, event in enumerate(events)]


def story(site):
    """Each statement as (revision, duration, total), or as the position of the one that it voids."""
    sent = site.statements()
    ids = [one["id"] for one in sent]
    return [
        ids.index(one["object"]["id"])
        if one["verb"]["id"] == VOIDED
        else (
            one["context"]["extensions"][f"{EXTENSION}revision"],
            float(one["result"]["duration"][2:-1]),
            one["result"]["extensions"][f"{EXTENSION}total-seconds"],
        )
        for one in sent
    ]


def test_the_statement_keeps_its_contract(sqlite_site, validate):
    site = sqlite_site
    site.deck("a.md", ["再帰", ""])
    site.describe(LECTURE)
    site.process(sitting("ann", "a.md", f"{DAY}09:00", [12.346, 5]))
    (sent,) = site.statements()
    assert validate([sent]) == []
    assert sent["actor"] == {"objectType": "Agent", "account": {"homePage": HOME, "name": "ann"}}
    assert sent["object"]["definition"]["name"] == {"ja": "再帰"}
    assert sent["result"] == {"duration": "PT12.35S", "extensions": {f"{EXTENSION}total-seconds": 12.35}}
    told = {"day": "2024-04-10", "in-class": True, "revision": 1, "matrix": 1}
    assert sent["context"]["extensions"] == {EXTENSION + name: value for name, value in told.items()}

    read = tincan.Statement.from_json(json.dumps(sent))
    assert (read.id.version, read.verb.id) == (5, "urn:lector:verb:studied")
    assert uuid.UUID(read.object.id.removeprefix("urn:lector:topic:")).version == 5
    assert read.object.definition.type == "http://id.tincanapi.com/activitytype/tag"
    assert [parent.id for parent in read.context.context_activities.parent] == ["urn:lector:course:c"]
    assert read.timestamp.isoformat() == f"{DAY}09:00:12.346000+00:00"


def test_a_total_that_falls_voids_what_it_must_and_revisions_go_on(site):
    site.deck("a.md", ["Recursion"])
    first, second = (with_ids(sitting("ann", "a.md", f"{DAY}{h}:00", [h]), h * 2) for h in (10, 12))
    for outcomes in (first, second, first, [Void(first[1].id)], [Void(second[1].id)], first):
        site.process(outcomes)
    site.process(sitting("ann", "a.md", f"{DAY}15:00", [3]))
    assert story(site) == [(1, 10, 10), (2, 12, 22), 1, (3, 2, 12), 0, 3, (4, 0, 0), (5, 3, 3)]

    reader = StatementParser(site.settings.readers)
    assert [reader.read(json.dumps(one).encode(), "", system_clock()) for one in site.statements()] == [
        []
    ] * 8


def test_without_voiding_durations_wait_until_the_total_has_caught_up(sqlite_site):
    site = sqlite_site
    site.configure(statements={"voiding": False})
    site.deck("a.md", ["Recursion"])
    first = with_ids(sitting("ann", "a.md", f"{DAY}10:00", [10]))
    later = [sitting("ann", "a.md", f"{DAY}{hour}:00", [6]) for hour in (12, 14)]
    for outcomes in (first, [Void(first[1].id)], *later):
        site.process(outcomes)
    assert story(site) == [(1, 10, 10), (2, 0, 0), (3, 0, 6), (4, 2, 12)]


def test_changes_go_out_after_a_closing_or_when_they_are_old(site):
    def told_after(seconds):
        list(derive(site.store, CourseCache(), site.settings.statements))
        site.store.clock = lambda: system_clock() + seconds * 10**6
        list(build_statements(site.store, CourseCache(), site.settings.statements))
        return {one["actor"]["account"]["name"] for one in site.statements()}

    site.configure(statements={"after_close_s": 300})
    site.deck("a.md", ["Recursion", "Closures"])
    site.refresh()
    site.runner.ingest(sitting("closed", "a.md", f"{DAY}10:00", [10, 20]))
    site.runner.ingest(sitting("reading", "a.md", f"{DAY}10:00", [10, 20])[:-1])
    *before, adds_nothing = sitting("later", "a.md", f"{DAY}10:00", [10, 0])
    site.runner.ingest(before)
    assert told_after(0) == set()
    assert {key[0] for key in site.topic_times()} == {"closed", "reading", "later"}
    site.runner.ingest([adds_nothing])
    assert told_after(301) == {"closed", "later"}
    assert told_after(901) == {"closed", "reading", "later"}


def test_an_id_is_the_uuid5_of_the_content():
    for number in range(50):
        statement_id, _ = serialise({"n": number})
        assert statement_id == str(uuid.uuid5(NAMESPACE, f'{{"n":{number}}}'))
