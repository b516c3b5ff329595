"""The statement that tells a learner's time on a topic."""

from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from typing import Any
from uuid import uuid5

from lector.adapters.xapi.agents import to_agent
from lector.adapters.xapi.outgoing.statement import CATEGORY, EXTENSION, NAMESPACE, freeze, timestamp
from lector.scoring.reading.series import Step

STUDIED = "urn:lector:verb:studied"
_VERB = {"id": STUDIED, "display": {"en": "studied", "ja": "学習した"}}


@dataclass(frozen=True, slots=True)
class NamedTopic:
    """`course` is the course's IRI, and `key` the normalised phrase."""

    course: str
    key: str
    phrase: str
    language: str


@lru_cache(maxsize=20_000)
def topic_iri(course: str, key: str) -> str:
    return f"urn:lector:topic:{uuid5(NAMESPACE, f'{course} {key}')}"


def studied(
    learner: str, topic: NamedTopic, day: date, in_class: bool | None, step: Step, *, matrix: int, end_us: int
) -> tuple[str, bytes]:
    """The id and bytes of a series' next statement."""
    extensions: dict[str, Any] = {f"{EXTENSION}day": day}
    if in_class is not None:
        extensions[f"{EXTENSION}in-class"] = in_class
    extensions |= {f"{EXTENSION}revision": step.told.revision, f"{EXTENSION}matrix": matrix}
    definition = {"type": "http://id.tincanapi.com/activitytype/tag", "name": {topic.language: topic.phrase}}
    activities = {"parent": [{"objectType": "Activity", "id": topic.course}], "category": CATEGORY}
    return freeze(
        {
            "actor": to_agent(learner),
            "verb": _VERB,
            "object": {
                "objectType": "Activity",
                "id": topic_iri(topic.course, topic.key),
                "definition": definition,
            },
            "result": {
                "duration": f"PT{step.duration_cs // 100}.{step.duration_cs % 100:02}S",
                "extensions": {f"{EXTENSION}total-seconds": _seconds(step.told.total_cs)},
            },
            "context": {"contextActivities": activities, "extensions": extensions},
            "timestamp": timestamp(end_us),
        }
    )


def _seconds(hundredths: int) -> float:
    """Whole seconds are written without `.0`, as an LRS that runs on JavaScript gives them back."""
    return hundredths / 100 if hundredths % 100 else hundredths // 100
