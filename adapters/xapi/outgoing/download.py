"""Builds the statement that a learner downloaded a deck from the built-in reader."""

from lector.adapters.xapi import agents
from lector.adapters.xapi.outgoing.base import CATEGORY, activity, serialise, timestamp
from lector.adapters.xapi.outgoing.reader_events import PLATFORM
from lector.scoring.reading.events import Material

DOWNLOADED = "urn:lector:verb:downloaded"


def downloaded(learner: str, deck: Material, deck_name: str, time_us: int) -> tuple[str, bytes]:
    book = activity(deck.id, "http://id.tincanapi.com/activitytype/book")
    book["definition"]["name"] = {"und": deck_name}
    course = activity(deck.course, "http://adlnet.gov/expapi/activities/course")
    return serialise(
        {
            "actor": agents.to_agent(learner),
            "verb": {"id": DOWNLOADED, "display": {"en": "downloaded"}},
            "object": book,
            "context": {
                "platform": PLATFORM,
                "contextActivities": {"parent": [course], "category": CATEGORY},
            },
            "timestamp": timestamp(time_us),
        }
    )
