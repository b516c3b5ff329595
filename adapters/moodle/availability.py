"""Parses Moodle's availability rules. Whatever is not a date, group or grouping rule is unknown."""

from collections.abc import Callable

import msgspec

from lector.scoring.availability import ALWAYS, AnyOf, InGroup, Released, Rule, Unknown, all_of
from lector.scoring.reading.events import SECOND

GroupsOf = Callable[[int | None], tuple[str, ...] | None]
"""Returns the groups of a grouping (None: of the activity's own), or None if they are not known."""

_DEEPEST = 20
_LATEST_S = 10**12


def parse_rule(text: str | None, groups_of: GroupsOf) -> Rule:
    try:
        return _rule(msgspec.json.decode(text), False, groups_of, 0) if text else ALWAYS
    except (ValueError, RecursionError):
        return Unknown()


def _rule(node: object, negated: bool, groups_of: GroupsOf, depth: int) -> Rule:
    match node:
        case {"op": "&" | "|" | "!&" | "!|", "c": []}:
            return ALWAYS  # Moodle passes an empty set of rules even under negation.
        case {"op": "&" | "|" | "!&" | "!|" as op, "c": list(children)} if depth < _DEEPEST:
            inner = negated != op.startswith("!")
            rules = tuple(_rule(child, inner, groups_of, depth + 1) for child in children)
            return all_of(*rules) if op.endswith("&") != inner else AnyOf(rules)
        case {"type": "date", "d": ">=" | "<" as direction, "t": int(seconds)} if abs(seconds) < _LATEST_S:
            return Released(seconds * SECOND, negated != (direction == "<"))
        case {"type": "group", "id": int(group)} if group:
            return InGroup((str(group),), negated)
        case {"type": "group", **rest} if not rest.get("id"):
            return InGroup(None, negated)
        case {"type": "grouping", "id": int(grouping)}:
            groups = groups_of(grouping)
        case {"type": "grouping", "activity": True}:
            groups = groups_of(None)
        case _:
            return Unknown()
    return Unknown() if groups is None else InGroup(groups, negated)
