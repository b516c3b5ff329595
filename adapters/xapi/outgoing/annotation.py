"""Builds the statements about annotations. They have our own verbs, so none comes back as reading."""

from typing import NamedTuple

from lector.adapters.xapi import agents
from lector.adapters.xapi.outgoing.base import CATEGORY, EXTENSION, activity, serialise, timestamp

_ADDED = {"id": "urn:lector:verb:annotated", "display": {"en": "annotated", "ja": "書き込んだ"}}
_REMOVED = {
    "id": "urn:lector:verb:removed-annotation",
    "display": {"en": "removed an annotation from", "ja": "書き込みを削除した"},
}


class AnnotationFacts(NamedTuple):
    """All that a statement says about an annotation. It has no room for a note or for quoted text."""

    id: str
    kind: str
    learner: str
    course: str
    deck: str
    deck_name: str
    slide: int
    page: int | None
    """The slide's page in the newest deck revision, or None if it was removed."""


def annotated(facts: AnnotationFacts, time_us: int, *, removed: bool) -> tuple[str, bytes]:
    """Build the statement that an annotation was added, or that it was removed."""
    book = activity(facts.deck, "http://id.tincanapi.com/activitytype/book")
    book["definition"]["name"] = {"und": facts.deck_name}
    course = activity(facts.course, "http://adlnet.gov/expapi/activities/course")
    details = {
        "annotation": facts.id,
        "annotation-kind": facts.kind,
        "slide": facts.slide,
        "page": facts.page,
    }
    return serialise(
        {
            "actor": agents.to_agent(facts.learner),
            "verb": _REMOVED if removed else _ADDED,
            "object": book,
            "context": {
                "contextActivities": {"parent": [course], "category": CATEGORY},
                "extensions": {EXTENSION + name: value for name, value in details.items() if value},
            },
            "timestamp": timestamp(time_us),
        }
    )
