"""Builds the statement that reports a learner's time on a topic or a unit."""

from datetime import date
from functools import lru_cache
from typing import Any, NamedTuple
from uuid import uuid5

from msgspec.json import encode

from lector.adapters.xapi.agents import to_agent
from lector.adapters.xapi.outgoing.base import CATEGORY, EXTENSION, NAMESPACE, content_id, timestamp
from lector.adapters.xapi.outgoing.forms import FilledForm
from lector.scoring.reading.increments import EmittedTotal

STUDIED = "urn:lector:verb:studied"
UNIT_PREFIX = "urn:lector:unit:"

_VERB = {"id": STUDIED, "display": {"en": "studied", "ja": "学習した"}}
_TOPIC_TYPE = "http://id.tincanapi.com/activitytype/tag"
_UNIT_TYPE = "http://id.tincanapi.com/activitytype/section"
_FORM = (
    (
        '{"actor":%%b,"verb":%b,"object":%b,'
        '"result":{"duration":"PT%%bS","extensions":{"@total-seconds":%%b}},'
        '"context":{"contextActivities":%b,'
        '"extensions":{"@day":"%%b",%b"@revision":%%b,"@matrix":%%b%b}},'
        '"timestamp":"%%b"}'
    )
    .replace("@", EXTENSION)
    .encode()
)
_IN_CLASS, _TOPICS = f'"{EXTENSION}in-class":%b,'.encode(), f',"{EXTENSION}topics":%b'.encode()


class Named(NamedTuple):
    """A topic or a unit as statements name it."""

    iri: str
    name: str
    language: str


class Subject(NamedTuple):
    """What a series is about: a topic, a unit, or a topic within its only unit. `course` is an IRI."""

    course: str
    topic: Named | None = None
    unit: Named | None = None
    main_topics: tuple[str, ...] = ()
    """Those of a unit that is itself the subject."""


@lru_cache(maxsize=20_000)
def topic_iri(course: str, key: str) -> str:
    return f"urn:lector:topic:{uuid5(NAMESPACE, f'{course} {key}')}"


def unit_iri(course: str, deck: str, name: str, namesakes: int) -> str:
    """Return the IRI for a new unit, from its deck's key, its name and how many had that name before."""
    return f"{UNIT_PREFIX}{uuid5(NAMESPACE, encode((course, deck, name, namesakes)).decode())}"


def studied(
    learner: str,
    subject: Subject,
    day: date,
    in_class: bool | None,
    emitted: EmittedTotal,
    duration_cs: int,
    *,
    matrix: int,
    end_us: int,
) -> tuple[str, FilledForm]:
    """Return the id and the content of a series' next statement."""
    total = emitted.total_cs
    values = b"%d.%02d,%b,%b,%d,%d,%b" % (
        duration_cs // 100,
        duration_cs % 100,
        # Whole seconds are written without `.0`, as an LRS that runs on JavaScript gives them back.
        encode(total / 100 if total % 100 else total // 100),
        _when(day, in_class),
        emitted.revision,
        matrix,
        timestamp(end_us).encode(),
    )
    filled = FilledForm(_form(subject, in_class is not None), _actor(learner), values)
    return content_id(filled.content()), filled


@lru_cache(maxsize=1024)
def _actor(learner: str) -> bytes:
    return encode(to_agent(learner))


@lru_cache(maxsize=20_000)
def _form(subject: Subject, has_lectures: bool) -> bytes:
    activities = {"parent": [{"objectType": "Activity", "id": subject.course}], "category": CATEGORY}
    about = unit = subject.unit and _activity(subject.unit, _UNIT_TYPE)
    if subject.topic:
        about = _activity(subject.topic, _TOPIC_TYPE)
        activities |= {"grouping": [unit]} if unit else {}
    topics = b"" if subject.topic else _TOPICS % _fixed(subject.main_topics)
    return _FORM % (_fixed(_VERB), _fixed(about), _fixed(activities), _IN_CLASS * has_lectures, topics)


def _activity(named: Named, kind: str) -> dict[str, Any]:
    definition = {"type": kind, "name": {named.language: named.name}}
    return {"objectType": "Activity", "id": named.iri, "definition": definition}


def _fixed(value: object) -> bytes:
    return encode(value).replace(b"%", b"%%")


@lru_cache(maxsize=1024)
def _when(day: date, in_class: bool | None) -> bytes:
    return day.isoformat().encode() + (b"" if in_class is None else b"," + encode(in_class))
