"""Reading a source again replaces the events that an earlier release made of it, and counts nothing twice."""

import uuid

import pytest
from msgspec.structs import replace

from lector.adapters.bookroll.event_log import ROW_MARK
from lector.scoring.reading.events import OTHER, READ, READ_AS_TURN, TERMINATE, Event
from tests.adapters.xapi.statements import AS, PROGRESSED, X, one, statement
from tests.adapters.xapi.test_dialects import bookroll
from tests.connector.site import HOME

VIEWER = {"id": "urn:viewer", "definition": {"type": "https://w3id.org/xapi/ebook/activity-types/viewer"}}


def pages(site):
    return {key[2]: seconds for key, seconds in site.slide_times().items()}


def as_released(event):
    if event.operation == TERMINATE:
        return Event(event.learner, event.time_us, OTHER, id=event.id)
    return replace(event, operation=READ_AS_TURN) if event.operation == READ else event


@pytest.mark.parametrize("with_ids", [True, False])
def test_a_spread_and_the_last_page_are_corrected_for_good(site, with_ids):
    def at(second, verb, subject=None, duration=None, **positions):
        fields = statement(
            verb,
            object=subject or {"id": "https://r.example.org/a.md"},
            result={"duration": duration, "extensions": {f"{X}{k}Position": v for k, v in positions.items()}},
            timestamp=f"2024-04-07T09:00:{second:02}Z",
        )
        return one(fields | {"id": str(uuid.UUID(int=second + 1))} if with_ids else fields)

    events = [
        at(0, AS + "open"),
        at(20, AS + "read", duration="PT20S", start=1, end=2),
        at(21, PROGRESSED, end=3),
        at(51, "http://adlnet.gov/expapi/verbs/terminated", VIEWER),
    ]
    site.deck("a.md", ["Recursion", "Closures", "Monads"])
    site.process(map(as_released, events))
    assert pages(site) == {1: 20, 2: 1}
    for again in (events, map(as_released, events), events):
        site.process(again)
        assert pages(site) == {1: 10, 2: 10, 3: 30}


def row(name, second):
    cells = {"userid": "s1", "contentsid": "c9", "operationname": name, "pageno": "3", "home_page": HOME}
    return cells | {"eventtime": f"2024-04-07 09:00:{second:02}", ROW_MARK: "UTC"}


def leaf(name, second):
    return bookroll(name) | {"timestamp": f"2024-04-07T09:00:{second:02}Z", "id": str(uuid.UUID(int=second))}


@pytest.mark.parametrize("record", [row, leaf])
def test_registering_contents_is_taken_out_of_the_reading(sqlite_site, record):
    site = sqlite_site
    site.deck("c9.md", ["Recursion", "Closures", "Monads"])
    # The release took the operation for one that stays on its page, as a memo does.
    site.process([one(record("ADD MEMO", 1)), one(record("NEXT", 31)), one(record("CLOSE", 41))])
    assert pages(site) == {3: 40}
    site.process([one(record("REGIST CONTENTS", 1))])
    assert pages(site) == {3: 10}
