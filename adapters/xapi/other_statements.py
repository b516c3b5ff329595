"""Reads what a statement that is not about reading says: its course, its activity, and any result."""

import html
import math
import re
from typing import Any

import msgspec

from lector.adapters.parsed_records import Outcome, Question
from lector.adapters.xapi.statement import Statement
from lector.adapters.xapi.validation import COURSE_TYPES, at, context_activities, is_storable
from lector.scoring.reading.events import Material

_HAND_INS = frozenset(
    ("submit", "submitted", "complete", "completed", "passed", "failed", "finished", "handedin", "turnedin")
)
_MARKING = frozenset(("scored", "graded", "assessed", "evaluated", "locked", "unlocked"))
_MOODLE_MODULE = re.compile(r"/mod/\w+/view\.php\?id=[0-9]+")
_MOODLE_TICK = b"course_module_completion_updated"
_PARTS_OF_TASKS = ("/attempt", "/submission")
_NO_TASKS = (*COURSE_TYPES, "/section", "/lms", "/attempt", "/submission")
_CONSUMED = ("/video", "/audio", "/page", "/book", "/chapter", "/file", "/link", "/slide")
_MOST_CANDIDATES = 4
_LONGEST_NAME, _LONGEST_QUESTION = 200, 2000
_TAG = re.compile(r"</?[a-zA-Z][a-zA-Z0-9]*(?:\s+[\w:-]+=[^<>]*|\s*/?)>")


def course_and_activity(
    statement: Statement, raw: bytes, material: Material | None
) -> tuple[tuple[str, ...], str, Outcome | None]:
    """Return the ids that may be the statement's course, the activity that it is about, and its result.

    The activity is empty where somebody else acted, as when a teacher marks a hand-in.
    """
    context, thing = context_activities(statement), statement.object
    kind = thing.definition.type.lower()
    if context.course:
        courses: tuple[str, ...] = (context.course,)
    elif kind.endswith(COURSE_TYPES):
        courses = (thing.id.strip(),)
    else:
        courses = tuple([id for id, type in context.above if not type][-_MOST_CANDIDATES:])
    if not (courses := tuple(filter(is_storable, courses))):
        return (), "", None
    verb = statement.verb.id.rstrip("/").rpartition("/")[2].rpartition("#")[2].rpartition(":")[2]
    verb = verb.lower().replace("-", "").replace("_", "")
    activity = material.id if material else _activity(statement, verb, kind, context.above, courses[-1])
    result, outcome = statement.result, None
    if (
        verb in _HAND_INS or result.score is not None or result.success is not None or verb == "answered"
    ) and (activity not in courses and is_storable(activity)):
        outcome = _outcome(statement, raw, verb, kind, activity)
    return courses, "" if verb in _MARKING else activity, outcome


def _activity(
    statement: Statement, verb: str, kind: str, above: tuple[tuple[str, str], ...], course: str
) -> str:
    """Return the Moodle module, or the task that an attempt or a question is part of, or else the object."""
    own = statement.object.id
    for id in (own, *(id for id, _ in above)):
        if "/mod/" in id and (module := _MOODLE_MODULE.search(id)):
            return id[: module.end()]
    if verb == "answered" or kind.endswith(_PARTS_OF_TASKS):
        return next((id for id, type in above if id != course and not type.endswith(_NO_TASKS)), own)
    return own


def _outcome(statement: Statement, raw: bytes, verb: str, kind: str, task: str) -> Outcome | None:
    own, result = statement.object.id, statement.result
    score, success = _share(result.score), result.success if type(result.success) is bool else None
    is_part = own != task and (kind.endswith("interaction") or verb == "answered" or "subContentId=" in own)
    if is_part and verb != "answered":
        return None
    # Moodle says "completed" and "success" of any module that is ticked off, and players of a watched video.
    if score is None and (_MOODLE_TICK in raw or kind.endswith(_CONSUMED)):
        return None
    fields = msgspec.json.decode(raw)
    question = None
    if verb == "answered" and (score is not None or success is not None or "/question/" in own):
        definition = at(fields, "object", "definition")
        name = _text(at(definition, "name"), _LONGEST_NAME)
        text = _text(at(definition, "description"), _LONGEST_QUESTION)
        question = Question(own, name, text) if is_storable(own) else None
    if is_part and not question:
        return None
    handed_in = not is_part and (verb in _HAND_INS or verb == "answered")
    if success is None and verb in ("passed", "failed"):
        success = verb == "passed"
    if not (handed_in or question or score is not None or success is not None):
        return None
    return Outcome(task, _name_of(task, fields), handed_in, score, success, question, is_part)


def _share(score: Any) -> float | None:
    """Return a score as a share of the most that could be had. Moodle's `scaled` runs from -1 to 1."""
    raw, low, high, scaled = (_number(at(score, name)) for name in ("raw", "min", "max", "scaled"))
    if raw is not None and high is not None:
        scaled = (raw - (low or 0)) / (high - (low or 0)) if high > (low or 0) else None
    return None if scaled is None or math.isnan(scaled) else min(max(scaled, 0.0), 1.0)


def _number(value: Any) -> float | None:
    try:
        number = float(value) if type(value) in (int, float, str) else math.nan
    except (ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def _name_of(task: str, fields: Any) -> str:
    named = [at(fields, "object")]
    for relation in ("parent", "grouping"):
        listed = at(fields, "context", "contextActivities", relation)
        named += listed if isinstance(listed, list) else [listed]
    names = (at(one, "definition", "name") for one in named if at(one, "id") == task)
    return _text(next(names, None), _LONGEST_NAME)


def _text(languages: Any, longest: int) -> str:
    """Return the first entry of a language map as plain text."""
    text = next(iter(languages.values()), "") if isinstance(languages, dict) else languages
    if not isinstance(text, str):
        return ""
    plain = html.unescape(_TAG.sub(" ", text[: 10 * longest])).replace("\0", "")
    return " ".join(plain.split())[:longest]
