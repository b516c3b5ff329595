"""Serialises our statements, with msgspec because tincan would cost more than all else per event."""

from functools import lru_cache
from hashlib import sha1
from typing import Any
from uuid import NAMESPACE_URL, uuid5

import msgspec

from lector.scoring.calendar import from_us

PROFILE = "urn:lector:profile:v1"
EXTENSION = "urn:lector:extension:"
VOIDED = "http://adlnet.gov/expapi/verbs/voided"
NAMESPACE = uuid5(NAMESPACE_URL, "urn:lector")

CATEGORY = [{"objectType": "Activity", "id": PROFILE}]
_CONNECTOR = {"objectType": "Agent", "account": {"homePage": "https://lector.invalid", "name": "lector-xapi"}}
_IN_NAMESPACE = sha1(NAMESPACE.bytes, usedforsecurity=False)


def serialise(content: dict[str, Any]) -> tuple[str, bytes]:
    """Return a statement's id, which is the UUIDv5 of its content, and its bytes."""
    encoded = msgspec.json.encode(content)
    return (statement_id := content_id(encoded)), under_id(statement_id, encoded)


def content_id(encoded: bytes) -> str:
    # What `uuid5` gives, in a third of its time.
    hashed = _IN_NAMESPACE.copy()
    hashed.update(encoded)
    x = hashed.hexdigest()
    return f"{x[:8]}-{x[8:12]}-5{x[13:16]}-{'89ab'[int(x[16], 16) & 3]}{x[17:20]}-{x[20:32]}"


def under_id(statement_id: str, encoded: bytes) -> bytes:
    return b'{"id":"%b",%b' % (statement_id.encode(), encoded[1:])


@lru_cache(maxsize=1024)
def timestamp(time_us: int) -> str:
    """Format a time to the millisecond, which every LRS gives back unchanged."""
    minute, ms = divmod(time_us // 1000, 60_000)
    return f"{_minute(minute)}:{ms // 1000:02}.{ms % 1000:03}Z"


@lru_cache(maxsize=20_000)
def _minute(minute: int) -> str:
    return from_us(minute * 60_000_000).isoformat()[:16]


def activity(id: str, kind: str) -> dict[str, Any]:
    return {"objectType": "Activity", "id": id, "definition": {"type": kind}}


def voiding(target: str, time_us: int) -> tuple[str, bytes]:
    """Build a voiding statement in the connector's name, so that erasing a learner does not name them."""
    return serialise(
        {
            "actor": _CONNECTOR,
            "verb": {"id": VOIDED, "display": {"en": "voided"}},
            "object": {"objectType": "StatementRef", "id": target},
            "context": {"contextActivities": {"category": CATEGORY}},
            "timestamp": timestamp(time_us),
        }
    )


def is_void(body: bytes) -> bool:
    """Return whether one of our statements is a void. Within a string its quotes would be escaped."""
    return b'"id":"%b"' % VOIDED.encode() in body and b'"StatementRef"' in body
