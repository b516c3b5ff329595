"""Builds the statement that reports a student's early-warning score."""

from typing import Any

from lector.adapters.xapi.agents import to_agent
from lector.adapters.xapi.outgoing.base import CATEGORY, EXTENSION, serialise, timestamp
from lector.scoring.risk.scores import Score

ASSESSED = "urn:lector:verb:was-assessed"
_VERB = {"id": ASSESSED, "display": {"en": "was assessed in", "ja": "評価された"}}
_COURSE = {"type": "http://adlnet.gov/expapi/activities/course"}


def assessed(
    learner: str,
    course: str,
    score: Score,
    *,
    revision: int,
    week: int | None,
    until_us: int | None,
    now_us: int,
) -> tuple[str, bytes]:
    """Return the statement's id and bytes. It has no `result.score`, which a gradebook would record."""
    result = {
        "status": score.status,
        "probability": score.probability,
        "reasons": list(map(str, score.reasons)),
    }
    context = {"revision": revision, "week": week, "data-until": until_us and timestamp(until_us)}
    return serialise(
        {
            "actor": to_agent(learner),
            "verb": _VERB,
            "object": {"objectType": "Activity", "id": course, "definition": _COURSE},
            "result": {"extensions": _extensions(result)},
            "context": {"contextActivities": {"category": CATEGORY}, "extensions": _extensions(context)},
            "timestamp": timestamp(now_us),
        }
    )


def _extensions(values: dict[str, Any]) -> dict[str, Any]:
    return {EXTENSION + name: value for name, value in values.items() if value is not None}
