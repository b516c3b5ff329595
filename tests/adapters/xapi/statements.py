"""Statements written out by hand, apart from the product's own writers."""

import json

from lector.adapters.xapi.parser import StatementParser
from lector.adapters.xapi.settings import ReaderSettings

X = "https://w3id.org/xapi/ebook/extensions/"
AS = "http://activitystrea.ms/schema/1.0/"
PROGRESSED = "http://adlnet.gov/expapi/verbs/progressed"
BOOK = "https://reader.example.org/01-intro.pdf"
LEARNER = "account https://lms.example.org s1"
TIME = 1_712_567_103_000_000
NOW = TIME + 10**9


def statement(verb=PROGRESSED, **parts):
    fields = {
        "actor": {"name": "Secret Name", "account": {"homePage": "https://lms.example.org", "name": "s1"}},
        "verb": {"id": verb},
        "object": {"id": BOOK},
        "timestamp": "2024-04-08T09:05:03Z",
    }
    return fields | parts


def turn(shown=2, **parts):
    return statement(**{"result": {"extensions": {X + "endPosition": shown}}} | parts)


def read(value, fallback_us=None, **settings):
    raw = value if isinstance(value, bytes | None) else json.dumps(value).encode()
    return StatementParser(ReaderSettings(**settings)).read(raw, "here", NOW, fallback_us)


def one(value, **settings):
    [parsed_record] = read(value, **settings)
    return parsed_record


def pages(event):
    return event.operation, event.left, event.shown


def escaped(value):
    """As Learning Locker keeps keys in MongoDB."""
    if isinstance(value, dict):
        return {key.replace(".", "&46;"): escaped(inner) for key, inner in value.items()}
    return value


def sql_lrs_row(inner):
    return {"id": "1", "verb_iri": "x", "is_voided": False, "timestamp": 1, "payload": json.dumps(inner)}


ENVELOPES = {
    "bare": lambda inner: inner,
    "array": lambda inner: [inner],
    "result": lambda inner: {"more": "", "statements": [inner]},
    "learning locker": lambda inner: {"_id": {"$oid": "1"}, "statement": escaped(inner), "voided": False},
    "debezium": lambda inner: {"schema": {}, "payload": {"before": None, "after": sql_lrs_row(inner)}},
    "debezium without schema": lambda inner: {"op": "c", "after": sql_lrs_row(inner)},
    "debezium flattened": sql_lrs_row,
    "debezium on mongo": lambda inner: {"payload": {"after": json.dumps({"statement": escaped(inner)})}},
    "ralph on mongo": lambda inner: {"_id": "1", "_source": inner},
}
