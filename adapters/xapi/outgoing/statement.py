"""What all our statements share. They are encoded directly: tincan costs more than all else per event."""

from hashlib import sha1
from typing import Any
from uuid import NAMESPACE_URL, UUID, uuid5

import msgspec

from lector.scoring.calendar import from_us

PROFILE = "urn:lector:profile:v1"
EXTENSION = "urn:lector:extension:"
VOIDED = "http://adlnet.gov/expapi/verbs/voided"
NAMESPACE = uuid5(NAMESPACE_URL, "urn:lector")

CATEGORY = [{"objectType": "Activity", "id": PROFILE}]
_CONNECTOR = {"objectType": "Agent", "account": {"homePage": "https://lector.invalid", "name": "lector-xapi"}}
_NAMESPACE_BYTES = NAMESPACE.bytes


def freeze(content: dict[str, Any]) -> tuple[str, bytes]:
    """A statement's id, which is the UUIDv5 of its content, and its bytes."""
    encoded = msgspec.json.encode(content)
    hashed = sha1(_NAMESPACE_BYTES + encoded, usedforsecurity=False).digest()
    statement_id = str(UUID(bytes=hashed[:16], version=5))
    return statement_id, b'{"id":"%b",%b' % (statement_id.encode(), encoded[1:])


def timestamp(time_us: int) -> str:
    """To the millisecond, which every LRS gives back unchanged."""
    return from_us(time_us).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def voiding(target: str, time_us: int) -> tuple[str, bytes]:
    """The connector voids in its own name, so that erasing a learner need not name them again."""
    return freeze(
        {
            "actor": _CONNECTOR,
            "verb": {"id": VOIDED, "display": {"en": "voided"}},
            "object": {"objectType": "StatementRef", "id": target},
            "context": {"contextActivities": {"category": CATEGORY}},
            "timestamp": timestamp(time_us),
        }
    )


def is_void(body: bytes) -> bool:
    """Of a statement that `freeze` made. Within a string its quotes would be escaped."""
    return b'"id":"%b"' % VOIDED.encode() in body and b'"StatementRef"' in body
