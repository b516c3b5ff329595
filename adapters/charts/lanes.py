"""Lays out a graph beside a list of its nodes, as a version control tool draws branches beside commits.

The labels stay ordinary text in rows of any height, so the graph is as readable on a phone as the list.
"""

from collections.abc import Iterable
from itertools import count
from typing import NamedTuple


class Line(NamedTuple):
    """The line that runs down from the row `source`. Lane 0 is next to the list."""

    source: int
    lane: int


class Row(NamedTuple):
    """What to draw beside one node."""

    passing: list[Line]
    """The lines that go on to later rows."""
    arriving: list[Line]
    """The lines that have an arrow to this node, the nearest first."""
    leaving: Line | None


def lay_out_lanes(rows: int, edges: Iterable[tuple[int, int]]) -> list[Row]:
    """Give each node one line for all the edges that leave it. Edges lead from a row to a later one."""
    targets: dict[int, set[int]] = {}
    for source, target in edges:
        targets.setdefault(source, set()).add(target)
    running: list[Line] = []
    found = []
    for row in range(rows):
        arriving = sorted((line for line in running if row in targets[line.source]), key=lambda one: one.lane)
        running = [line for line in running if max(targets[line.source]) > row]
        free = next(lane for lane in count() if all(line.lane != lane for line in running))
        found.append(Row(running, arriving, leaving := Line(row, free) if row in targets else None))
        running = [*running, leaving] if leaving else running
    return found
