"""Builds the built-in reader's statements, in the e-book profile."""

from typing import Any
from urllib.parse import quote
from uuid import uuid5

from lector.adapters.xapi import agents
from lector.adapters.xapi.dialects import ebook
from lector.adapters.xapi.outgoing.base import NAMESPACE, activity, serialise, timestamp
from lector.scoring.reading.events import CLOSE, MOVE, OPEN, SECOND, Event

VERBS = tuple(ebook.VERB_OF[operation] for operation in (OPEN, MOVE, CLOSE))
PLATFORM = "Lector"
_PROFILE = "https://w3id.org/xapi/ebook/v1"
_TYPES = "http://activitystrea.ms/schema/1.0/"


def deck_iri(course: str, key: str) -> str:
    """Return our own id for a deck, which no other deck has, whatever their files are called."""
    return f"urn:lector:deck:{uuid5(NAMESPACE, course)}/{quote(key, safe='')}"


def reading(event: Event, deck_name: str, language: str | None) -> tuple[str, bytes]:
    """Build the statement of an opening, page turn or closing. The same event gives the same id and bytes.

    A closing's duration is the time since the opening.
    """
    assert event.material
    verb = ebook.VERB_OF[event.operation]
    book = activity(event.material.id, _TYPES + ("page" if event.operation == MOVE else "book"))
    book["definition"]["name"] = {"und": deck_name}
    activities = {
        "parent": [activity(event.material.course, "http://adlnet.gov/expapi/activities/course")],
        "category": [activity(_PROFILE, "http://adlnet.gov/expapi/activities/profile")],
    }
    content: dict[str, Any] = {
        "actor": agents.to_agent(event.learner),
        "verb": {"id": verb, "display": {"en": verb.rpartition("/")[2]}},
        "object": book,
        "context": {"platform": PLATFORM, "language": language or "und", "contextActivities": activities},
        "timestamp": timestamp(event.time_us),
        "version": "1.0.0",
    }
    if event.operation == MOVE:
        content["context"]["extensions"] = {f"{ebook.EXTENSIONS}startPosition": event.left}
    if text := event.material.text:
        content["context"].setdefault("extensions", {})[ebook.DECK_TEXT] = text
    if event.operation in (MOVE, CLOSE):
        content["result"] = {"extensions": {f"{ebook.EXTENSIONS}endPosition": event.shown or event.left}}
    if event.duration_us is not None:
        content["result"]["duration"] = f"PT{event.duration_us / SECOND:.2f}S"
    return serialise(content)
