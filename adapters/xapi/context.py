"""What a statement's context activities say: the course, and the profiles that it follows."""

from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from lector.adapters.xapi.statement import Statement
from lector.adapters.xapi.validation import label

_LONGEST_CACHED_BYTES = 4096


class ContextActivities(NamedTuple):
    course: str
    """The parent or grouping whose activity type is a course."""
    likely_course: str
    """That course, or else a parent or grouping that has no type."""
    categories: tuple[str, ...]


def surroundings(statement: Statement) -> ContextActivities:
    raw = bytes(statement.context.activities)
    return _cached(raw) if len(raw) <= _LONGEST_CACHED_BYTES else _read(raw)


def _read(raw: bytes) -> ContextActivities:
    lists = msgspec.json.decode(raw)
    above = _activities(lists, "parent") + _activities(lists, "grouping")
    course = next((id for id, kind in above if kind.endswith(("/course", "/courseoffering"))), "")
    untyped = next((id for id, kind in above if not kind), "")
    return ContextActivities(course, course or untyped, tuple(id for id, _ in _activities(lists, "category")))


def _activities(lists: Any, name: str) -> list[tuple[str, str]]:
    """Each activity's id and type. A list of one may be written as the activity alone."""
    found = at(lists, name)
    return [
        (label(at(activity, "id")), label(at(activity, "definition", "type")).lower())
        for activity in (found if isinstance(found, list) else [found])
        if at(activity, "id")
    ]


def at(value: Any, *keys: str) -> Any:
    """What these keys lead to, or None. In an array, a key is a position or else looks in the first item."""
    for key in keys:
        if isinstance(value, list):
            position = int(key) if key.isdecimal() else 0
            value = value[position] if position < len(value) else None
            if key.isdecimal():
                continue
        value = value.get(key) if isinstance(value, dict) else None
    return value


_cached = lru_cache(maxsize=4096)(_read)
