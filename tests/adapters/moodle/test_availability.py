"""Moodle's rules, parsed, stored and evaluated, against a plain three-valued reading of the same JSON."""

import json
import random
from collections import Counter

import msgspec
import pytest

from lector.adapters.moodle.availability import parse_rule
from lector.scoring.availability import Rule, admits, can_admit
from lector.scoring.reading.events import SECOND

GROUPINGS = {1: ("1", "2"), 2: (), None: ("3",)}
CONDITIONS = [
    *({"type": "date", "d": direction, "t": seconds} for direction in (">=", "<") for seconds in (10, 20)),
    *({"type": "group", "id": group} for group in (1, 2, 3)),
    {"type": "group"},
    *({"type": "grouping", "id": grouping} for grouping in (1, 2, 9)),
    {"type": "grouping", "activity": True},
    {"type": "grade", "id": 6, "min": 50},
    {"type": "completion", "cm": 3, "e": 1},
]


def tree(chance, depth):
    children = [
        tree(chance, depth - 1) if depth and chance.random() < 0.4 else chance.choice(CONDITIONS)
        for _ in range(chance.randint(1, 3))
    ]
    return {"op": chance.choice(["&", "|", "!&", "!|"]), "c": children}


def reference(node, seconds, groups):
    """1 is true, 0 is false and 0.5 is unknown."""
    if "op" in node:
        value = (min if "&" in node["op"] else max)(reference(child, seconds, groups) for child in node["c"])
        return 1 - value if "!" in node["op"] else value
    if node["type"] == "date":
        return seconds >= node["t"] if node["d"] == ">=" else seconds < node["t"]
    if node["type"] == "group" and groups is not None:
        return str(node["id"]) in groups if "id" in node else bool(groups)
    if node["type"] == "grouping" and groups is not None and node.get("id") in GROUPINGS:
        return any(group in groups for group in GROUPINGS[node.get("id")])
    return 0.5


def test_a_rule_admits_exactly_where_it_is_certainly_true():
    chance, seen = random.Random(12), Counter()
    for _ in range(3000):
        node = tree(chance, 3)
        stored = json.dumps(msgspec.to_builtins(parse_rule(json.dumps(node), GROUPINGS.get)))
        rule = msgspec.convert(json.loads(stored), Rule)
        seconds = chance.choice([9, 10, 19, 20])
        groups = chance.choice([None, set(), {"1"}, {"2", "3"}, {"4"}])
        expected = reference(node, seconds, groups)
        assert admits(rule, seconds * SECOND, groups) == (expected == 1), (node, seconds, groups)
        assert can_admit(rule) or expected != 1
        seen[expected] += 1
    assert min(seen[0], seen[0.5], seen[1]) > 500


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"op":"!|","c":[]}', True),
        ('{"op":"!&","c":[{"op":"|","c":[]}]}', True),
        ('{"op":"!&","c":[{"type":"grade","id":6}]}', False),
        ('{"op":"!&","c":[{"type":"date","d":">=","t":"soon"}]}', False),
        ('{"op":"!&","c":[{"type":"group","id":"1"}]}', False),
        ('{"op":"!&","c":[7]}', False),
        ('{"op":"xor","c":[]}', False),
        pytest.param('{"op":"&","c":[' * 5000 + "]}" * 5000, False, id="deep"),
    ],
)
def test_an_empty_rule_admits_and_an_odd_one_does_not(text, expected):
    assert admits(parse_rule(text, GROUPINGS.get), 0, set()) == expected
