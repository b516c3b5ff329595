"""Writes events as each kind of reader would, for simulated reading."""

import uuid
from collections.abc import Callable
from typing import Any

import msgspec

from lector.adapters.bookroll.event_log import operation_of
from lector.adapters.xapi import agents
from lector.adapters.xapi.dialects import ebook, h5p, moodle
from lector.adapters.xapi.outgoing.base import activity
from lector.scoring.calendar import from_us
from lector.scoring.reading.events import CLOSE, MOVE, OPEN, READ, SECOND, STAY, Event, Material

Json = dict[str, Any]

_READER = "https://reader.example.org"


def statement_of(event: Event, dialect: str = "ebook") -> Json:
    """Write an event, which must have a material, as a statement. What the dialect cannot say is lost."""
    if event.material is None:
        raise ValueError("only reading can be written as a statement")
    return {
        **({"id": str(uuid.UUID(bytes=event.id))} if event.id else {}),
        "actor": agents.to_agent(event.learner) | {"name": "Simulated learner"},
        "timestamp": from_us(event.time_us).isoformat(),
        **WRITERS[dialect](event, event.material),
    }


def encode(event: Event, dialect: str = "ebook") -> bytes:
    return msgspec.json.encode(statement_of(event, dialect))


def _ebook(event: Event, book: Material) -> Json:
    context: Json = _context(book, "https://w3id.org/xapi/ebook/v1") | {"platform": "Simulated e-book reader"}
    context["extensions"] = {
        f"{_READER}/extensions/device": "pc",
        f"{_READER}/extensions/app-version": "3.2.1",
    }
    result: Json = {}
    if event.operation in (MOVE, READ) and event.left:
        context["extensions"][f"{ebook.EXTENSIONS}startPosition"] = event.left
    if event.operation != OPEN:
        key = "pageNumber" if event.operation == STAY else "endPosition"
        result["extensions"] = {
            ebook.EXTENSIONS + key: event.left if event.operation == CLOSE else event.shown
        }
    if event.duration_us is not None:
        result["duration"] = f"PT{event.duration_us / SECOND:.6f}S"
    book_activity = activity(book.id, "http://id.tincanapi.com/activitytype/book")
    book_activity["definition"]["name"] = {"en-US": "Lecture slides"}
    statement = {"verb": _verb(ebook.VERB_OF[event.operation]), "object": book_activity, "context": context}
    return statement | ({"result": result} if result else {})


def _bookroll(event: Event, book: Material) -> Json:
    name, page = operation_of(event)
    fields = {"operation_name": name, "contents_id": book.id, "page_no": str(page), "version": book.revision}
    contents = activity(f"{_READER}/contents", f"{_READER}/types/contents")
    contents["definition"]["extensions"] = {
        f"{_READER}/{key}": value for key, value in fields.items() if value
    }
    context = {"extensions": {f"{_READER}/context_id": book.course}}
    return {"verb": _verb(f"{_READER}/verbs/operated"), "object": contents, "context": context}


def _moodle_book(event: Event, book: Material) -> Json:
    """Write a chapter's view. The material's id must be a Book's address; the page is the chapter's id."""
    context = _context(book, "http://moodle.org") | {"platform": "Moodle"}
    if event.operation == CLOSE:
        return _leaving(book)
    chapter = activity(f"{book.id}&chapterid={event.shown}", "http://id.tincanapi.com/activitytype/chapter")
    return {"verb": _verb(moodle.VIEWED), "object": chapter, "context": context}


def _h5p(event: Event, book: Material) -> Json:
    if event.operation == CLOSE:
        return _leaving(book)
    definition = {"extensions": {"http://id.tincanapi.com/extension/ending-point": event.shown}}
    library = {"id": "http://h5p.org/libraries/H5P.CoursePresentation-1.25"}
    return {
        "verb": _verb(h5p.PROGRESSED),
        "object": {"objectType": "Activity", "id": book.id, "definition": definition},
        "context": {"contextActivities": {"category": [library]}},
    }


def _leaving(book: Material) -> Json:
    """Write a return to the course's page, for readers that have no closing event."""
    course = activity(book.course or _READER, "http://adlnet.gov/expapi/activities/course")
    return {"verb": _verb(moodle.VIEWED), "object": course}


def _context(book: Material, profile: str) -> Json:
    activities = {"category": [activity(profile, "http://adlnet.gov/expapi/activities/profile")]}
    if book.course:
        activities["parent"] = [activity(book.course, "http://adlnet.gov/expapi/activities/course")]
    return {"contextActivities": activities}


def _verb(id: str) -> Json:
    return {"id": id, "display": {"en-US": id.rpartition("/")[2]}}


WRITERS: dict[str, Callable[[Event, Material], Json]] = {
    "ebook": _ebook,
    "bookroll": _bookroll,
    "moodle-book": _moodle_book,
    "h5p": _h5p,
}
