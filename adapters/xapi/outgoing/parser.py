"""Parses our own statements as a sink gives them back."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

import msgspec

from lector.adapters.xapi import agents, validation
from lector.adapters.xapi.outgoing.base import EXTENSION, PROFILE, VOIDED
from lector.adapters.xapi.outgoing.topic_time import STUDIED
from lector.adapters.xapi.statement import InvalidStatement, decode
from lector.scoring.calendar import to_us

# An LRS adds `stored`, `authority` and `version`.
_WRITTEN = ("id", "actor", "verb", "object", "result", "context", "timestamp")


@dataclass(frozen=True, slots=True)
class Studied:
    """A statement of a series. `course` is an IRI, and so is `topic`, which may be a unit's."""

    id: str
    body: bytes
    time_us: int
    learner: str
    spelling: str | None
    course: str
    topic: str
    language: str
    phrase: str
    day: date
    in_class: bool | None
    revision: int
    matrix: int
    total_cs: int
    duration_cs: int


@dataclass(frozen=True, slots=True)
class Voiding:
    id: str
    body: bytes
    time_us: int
    target: str


def recognise(body: bytes) -> Studied | Voiding | None:
    """Parse a series' statement or a void of ours, and return None for anything else."""
    try:
        return _recognise(msgspec.json.decode(body))
    except (
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        RecursionError,
        InvalidStatement,
        agents.InvalidAgent,
    ):
        return None


def _recognise(statement: dict[str, Any]) -> Studied | Voiding | None:
    activities = statement["context"]["contextActivities"]
    if activities["category"][0]["id"] != PROFILE:
        return None
    body = msgspec.json.encode({key: statement[key] for key in _WRITTEN if key in statement})
    head = (statement["id"], body, to_us(datetime.fromisoformat(statement["timestamp"])))
    verb, subject = statement["verb"]["id"], statement["object"]
    if verb != STUDIED:
        return Voiding(*head, subject["id"]) if verb == VOIDED else None
    extensions, result = statement["context"]["extensions"], statement["result"]
    ((language, phrase),) = subject["definition"]["name"].items()
    actor = decode(body).actor
    return Studied(
        *head,
        *(validation.learner_of(actor), validation.spelling_of(actor), activities["parent"][0]["id"]),
        *(subject["id"], language, phrase),
        *(date.fromisoformat(extensions[f"{EXTENSION}day"]), extensions.get(f"{EXTENSION}in-class")),
        *(int(extensions[f"{EXTENSION}revision"]), int(extensions[f"{EXTENSION}matrix"])),
        total_cs=round(result["extensions"][f"{EXTENSION}total-seconds"] * 100),
        duration_cs=round((validation.duration_us(result["duration"]) or 0) / 10_000),
    )
