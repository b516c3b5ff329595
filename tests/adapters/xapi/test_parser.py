import json
import uuid

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lector.adapters.parsed_records import Rejected, Void
from lector.scoring.reading.events import DAY, MOVE, OTHER, Event, Material
from tests.adapters.xapi.statements import BOOK, ENVELOPES, LEARNER, NOW, TIME, X, one, read, statement, turn

ID = uuid.UUID("018ebd3a-1b2c-7d4e-8f00-0123456789ab")
VOIDED = "http://adlnet.gov/expapi/verbs/voided"
TURN = Event(LEARNER, TIME, MOVE, Material(BOOK), None, 2)


@pytest.mark.parametrize("envelope", ENVELOPES)
def test_every_envelope(envelope):
    assert one(ENVELOPES[envelope](turn())) == TURN
    rejected = one(ENVELOPES[envelope](turn(0)))
    assert json.loads(rejected.record) == turn(0)
    assert one(rejected.record) == rejected


@pytest.mark.parametrize(
    "value", [None, b"", b" \n", b"null", [], {"statements": []}, {"payload": {"after": None}}]
)
def test_tombstones_tell_nothing(value):
    assert read(value) == []


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        (b"\0\0\0\0\x01avro", "Avro"),
        (b"{not json", "not JSON"),
        (json.dumps(turn()).encode()[:-20], "not JSON"),
        (json.dumps(turn()).encode().replace(b"s1", b"\xff"), "UTF-8"),
        (b"42", "not an xAPI statement"),
        ({"a": 1}, "not an xAPI statement"),
        (list(range(1000)), "not an xAPI statement"),
        (b"[" * 10**6, "nested"),
        (b"[" * 100 + b"]" * 100, "nested"),
        (turn(extra=json.loads("[" * 64 + "]" * 64)), "nested"),
        (b" " * (8 * 2**20 + 1), "larger than"),
        (turn(timestamp=None), "no usable time"),
        (turn(timestamp="2024-04-08"), "no usable time"),
        (turn(timestamp=1712567103), "no usable time"),
        (turn(timestamp="0001-01-01T00:00:00+09:00"), "no usable time"),
        (turn(timestamp="2024-04-09T10:00:00Z"), "day ahead"),
        (turn(object={"id": "a\0"}), "material id"),
        (turn(object={}), "material id"),
        (turn(context="text"), "$.context"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_record_is_rejected_with_its_reason(value, reason):
    assert reason in one(value).reason


def test_limits_count_nesting_and_not_brackets():
    assert one(turn(extra=json.loads("[" * 63 + "]" * 63))) == TURN
    assert one(turn(extra=[[]] * 200, memo='\\"' + "[" * 200)) == TURN


@pytest.mark.parametrize(
    "bad",
    [b'{"verb": 1}', b"7", b'{"memo": "\\ud83d"}', b'{"a": nan}', b"[" * 50_000 + b"]" * 50_000],
    ids=range(5),
)
@pytest.mark.parametrize("form", [b"[%s]", b'{"statements": [%s], "more": ""}'])
def test_one_bad_item_spoils_no_other(form, bad):
    good = json.dumps(turn()).encode()
    first, rejected, last = read(form % b", ".join([good, bad, good]))
    assert (first, rejected.record, last) == (TURN, bad, TURN)


def test_time_comes_from_timestamp_then_stored_then_the_record():
    assert one(turn(timestamp="2024-04-08t18:05:03.1234567+0900", stored="x")).time_us == TIME + 123_456
    assert one(turn(timestamp="2024-04-08T09:05:03")).time_us == TIME
    assert one(turn(timestamp="2024-04-08T18:05:03"), assumed_time_zone="Asia/Tokyo").time_us == TIME
    assert one(turn(timestamp=None, stored="2024-04-08T09:05:03z"), fallback_us=5).time_us == TIME
    assert one(turn(timestamp=None), fallback_us=5).time_us == 5


def test_ids_and_voiding():
    void = statement(VOIDED, object={"objectType": "StatementRef", "id": str(ID)}, actor=None)
    assert one(turn(id=str(ID).upper())).id == ID.bytes
    assert one(turn(id="1")).id is None
    assert one(void) == Void(ID.bytes)
    assert "UUID" in one(statement(VOIDED)).reason
    assert read(void | {"context": {"contextActivities": {"category": {"id": "urn:lector:profile:1"}}}}) == []
    assert read(statement("urn:lector:verb:studied")) == []


def test_what_is_not_reading_is_never_an_error():
    assert one(statement("urn:answered", result=3, object="x")) == Event(LEARNER, TIME, OTHER)
    for broken in ({"actor": 1}, {"timestamp": None}, {"timestamp": "2999-01-01T00:00:00Z"}):
        assert read(statement("urn:answered", **broken)) == []


KEYS = ["id", "account", "name", "homePage", "mbox", "definition", "extensions", "type", "duration", "parent"]
KEYS += ["contextActivities", X + "endPosition", "operation_name", "page_no", "ending-point", "contents_id"]
TEXT = st.sampled_from([BOOK, "NEXT", "3", "a\0", "\ud800", "x/mod/book/view.php?id=1"]) | st.text(max_size=5)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | TEXT,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3),
    max_leaves=6,
)
PARTS = st.sampled_from(
    ["id", "actor", "verb", "object", "result", "context", "timestamp", "bookroll_time_zone"]
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.dictionaries(PARTS, JSON, max_size=2), st.integers(0, 600), st.binary(max_size=2))
def test_any_bytes_give_records_that_can_be_stored(parts, place, noise):
    raw = json.dumps(turn() | parts).encode()
    for parsed_record in read(raw) + read(raw[:place] + noise + raw[place + 1 :]):
        if isinstance(parsed_record, Rejected):
            assert b"\0" not in parsed_record.reason.encode() and "Secret" not in parsed_record.reason
        elif isinstance(parsed_record, Event):
            assert b"\0" not in (parsed_record.learner + (parsed_record.material or Material("")).id).encode()
            assert 0 <= parsed_record.time_us <= NOW + DAY and 0 < (parsed_record.shown or 1) < 2**31
