"""Builds the statement that reports a learner's topic time. Parts that repeat are encoded once."""

from datetime import date
from functools import lru_cache
from typing import NamedTuple
from uuid import uuid5

from msgspec.json import encode

from lector.adapters.xapi.agents import to_agent
from lector.adapters.xapi.outgoing.base import CATEGORY, EXTENSION, NAMESPACE, timestamp, with_id
from lector.scoring.reading.increments import NextStatement

STUDIED = "urn:lector:verb:studied"

_VERB = encode({"id": STUDIED, "display": {"en": "studied", "ja": "学習した"}})
_FORM = (
    (
        '{"actor":%b,"verb":%b,"object":%b,'
        '"result":{"duration":"PT%d.%02dS","extensions":{"@total-seconds":%b}},'
        '"context":{"contextActivities":%b,"extensions":{%b,"@revision":%d,"@matrix":%d}},'
        '"timestamp":"%b"}'
    )
    .replace("@", EXTENSION)
    .encode()
)


class NamedTopic(NamedTuple):
    """A topic as statements name it. `course` is the course's IRI, and `key` the normalised phrase."""

    course: str
    key: str
    phrase: str
    language: str


@lru_cache(maxsize=20_000)
def topic_iri(course: str, key: str) -> str:
    return f"urn:lector:topic:{uuid5(NAMESPACE, f'{course} {key}')}"


def unit_iri(course: str, deck: str, name: str, namesakes: int) -> str:
    """Return the IRI for a new unit, from its deck's key, its name and how many had that name before."""
    return f"urn:lector:unit:{uuid5(NAMESPACE, encode((course, deck, name, namesakes)).decode())}"


def studied(
    learner: str,
    topic: NamedTopic,
    day: date,
    in_class: bool | None,
    step: NextStatement,
    *,
    matrix: int,
    end_us: int,
) -> tuple[str, bytes]:
    """Return the id and bytes of a series' next statement."""
    (subject, activities), total = _about(topic), step.emitted.total_cs
    # Whole seconds are written without `.0`, as an LRS that runs on JavaScript gives them back.
    seconds = encode(total / 100 if total % 100 else total // 100)
    result = (*divmod(step.duration_cs, 100), seconds)
    context = (activities, _when(day, in_class), step.emitted.revision, matrix)
    return with_id(_FORM % (_actor(learner), _VERB, subject, *result, *context, timestamp(end_us).encode()))


@lru_cache(maxsize=1024)
def _actor(learner: str) -> bytes:
    return encode(to_agent(learner))


@lru_cache(maxsize=20_000)
def _about(topic: NamedTopic) -> tuple[bytes, bytes]:
    """Return the object, and the context's activities."""
    definition = {"type": "http://id.tincanapi.com/activitytype/tag", "name": {topic.language: topic.phrase}}
    return (
        encode(
            {"objectType": "Activity", "id": topic_iri(topic.course, topic.key), "definition": definition}
        ),
        encode({"parent": [{"objectType": "Activity", "id": topic.course}], "category": CATEGORY}),
    )


@lru_cache(maxsize=1024)
def _when(day: date, in_class: bool | None) -> bytes:
    known = {} if in_class is None else {f"{EXTENSION}in-class": in_class}
    return encode({f"{EXTENSION}day": day} | known)[1:-1]
