"""Small valid statements, for tests that care only about delivery."""

import json
import uuid

from lector.adapters.sinks.base import OutgoingStatement

STUDIED = "urn:lector:verb:studied"


def statement(timestamp="2024-04-08T09:00:00Z", **changes):
    return {
        "id": str(uuid.uuid4()),
        "actor": {"mbox": "mailto:learner@example.org"},
        "verb": {"id": STUDIED},
        "object": {"id": "urn:lector:topic:1", "definition": {"name": {"ja": "待ち行列"}}},
        "result": {"duration": "PT1.5S", "extensions": {"urn:lector:extension:total-seconds": 2.0}},
        "timestamp": timestamp,
        **changes,
    }


def voiding(target):
    reference = {"objectType": "StatementRef", "id": target["id"]}
    return statement(verb={"id": "http://adlnet.gov/expapi/verbs/voided"}, object=reference)


def outgoing(statements, key="learner"):
    return [
        OutgoingStatement(one["id"], key, json.dumps(one, ensure_ascii=False).encode()) for one in statements
    ]


def ids(statements):
    """The sorted ids of dicts or JSON bytes, repeats included."""
    return sorted((one if isinstance(one, dict) else json.loads(one))["id"] for one in statements)
