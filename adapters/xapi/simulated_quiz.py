"""Writes a simulated attempt at a quiz as Moodle's log store would."""

import uuid
from collections.abc import Iterator

import msgspec

from lector.adapters.xapi import agents
from lector.adapters.xapi.outgoing.base import activity
from lector.adapters.xapi.simulated import Json
from lector.scoring.calendar import from_us
from lector.scoring.simulation.quizzes import Attempt
from lector.scoring.simulation.semester import HOME_PAGE

_ADL = "http://adlnet.gov/expapi"


def encode_attempt(attempt: Attempt, course: str) -> Iterator[bytes]:
    """Yield the hand-in with its mark, and then each answer."""
    quiz = _named(f"{HOME_PAGE}/mod/quiz/view.php?id={attempt.number}", "assessment", attempt.quiz.name)
    parents = [activity(course, f"{_ADL}/activities/course")]
    score = {"raw": sum(attempt.right), "min": 0, "max": len(attempt.right)}
    yield _statement(attempt, "completed", quiz, parents, {"score": score, "completion": True})
    for number, (question, right) in enumerate(zip(attempt.quiz.questions, attempt.right, strict=True), 1):
        address = f"{HOME_PAGE}/question/question.php?cmid={attempt.number}&id={number}"
        asked = _named(address, "cmi.interaction", question.name)
        asked["definition"] |= {"description": {"und": question.text}, "interactionType": "other"}
        yield _statement(attempt, "answered", asked, [quiz, *parents], {"success": right})


def _named(id: str, kind: str, name: str) -> Json:
    named = activity(id, f"{_ADL}/activities/{kind}")
    named["definition"]["name"] = {"und": name}
    return named


def _statement(attempt: Attempt, verb: str, thing: Json, parents: list[Json], result: Json) -> bytes:
    unique = f"{attempt.learner} {attempt.time_us} {thing['id']} {parents[-1]['id']}"
    return msgspec.json.encode(
        {
            "id": str(uuid.uuid5(uuid.NAMESPACE_URL, unique)),
            "actor": agents.to_agent(attempt.learner) | {"name": "Simulated learner"},
            "timestamp": from_us(attempt.time_us).isoformat(),
            "verb": {"id": f"{_ADL}/verbs/{verb}", "display": {"en-US": verb}},
            "object": thing,
            "result": result,
            "context": {"contextActivities": {"parent": parents}},
        }
    )
