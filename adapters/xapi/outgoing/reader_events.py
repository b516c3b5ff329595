"""The built-in reader's statements, in the e-book profile."""

from typing import Any

from lector.adapters.xapi import agents
from lector.adapters.xapi.dialects import ebook
from lector.adapters.xapi.outgoing.base import serialise, timestamp
from lector.scoring.reading.events import CLOSE, MOVE, OPEN, Event

_VERBS = {operation: verb for verb, operation in ebook.VERBS.items()}
VERBS = tuple(_VERBS[operation] for operation in (OPEN, MOVE, CLOSE))
PLATFORM = "Lector"
_PROFILE = "https://w3id.org/xapi/ebook/v1"


def reading(event: Event, deck_name: str) -> tuple[str, bytes]:
    """An opening, a page turn or a closing. The same event gives the same id and bytes."""
    assert event.material
    verb = _VERBS[event.operation]
    book = _activity(event.material.id, "http://id.tincanapi.com/activitytype/book")
    book["definition"]["name"] = {"und": deck_name}
    activities = {
        "parent": [_activity(event.material.course, "http://adlnet.gov/expapi/activities/course")],
        "category": [_activity(_PROFILE, "http://adlnet.gov/expapi/activities/profile")],
    }
    content: dict[str, Any] = {
        "actor": agents.to_agent(event.learner),
        "verb": {"id": verb, "display": {"en": verb.rpartition("/")[2]}},
        "object": book,
        "context": {"platform": PLATFORM, "contextActivities": activities},
        "timestamp": timestamp(event.time_us),
    }
    if event.operation == MOVE:
        content["context"]["extensions"] = {f"{ebook.EXTENSIONS}startPosition": event.left}
    if event.operation in (MOVE, CLOSE):
        content["result"] = {"extensions": {f"{ebook.EXTENSIONS}endPosition": event.shown or event.left}}
    return serialise(content)


def _activity(id: str, kind: str) -> dict[str, Any]:
    return {"objectType": "Activity", "id": id, "definition": {"type": kind}}
