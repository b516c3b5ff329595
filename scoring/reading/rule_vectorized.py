"""Applies the reading rule to whole columns, for notebooks. A test checks that it agrees with `visits`.

It serves BookRoll's logs, which have only openings, stays, moves and closings.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lector.scoring.arrays import Ints
from lector.scoring.reading.events import CLOSE, OPEN, SECOND, Event, Material
from lector.scoring.reading.ordering import in_order
from lector.scoring.reading.rule import Rule

NO_PAGE = 0


class Events(NamedTuple):
    """Columns of openings, stays, moves and closings, in any order. Learners and materials count from 0."""

    learner: Ints
    time_us: Ints
    operation: Ints
    material: Ints
    left: Ints
    shown: Ints

    def take(self, rows: Ints) -> "Events":
        return Events(*(column[rows] for column in self))


class Visits(NamedTuple):
    learner: Ints
    material: Ints
    page: Ints
    time_us: Ints


def visit_columns(events: Events, materials: Sequence[str], rule: Rule) -> Visits:
    """Return the visits to known pages. `materials` are the materials' ids, which break ties."""
    events = _ordered(events, materials, rule.idle_limit_us)
    a, b = (Events(*(column[part] for column in events)) for part in (slice(-1), slice(1, None)))
    gap, has_left = b.time_us - a.time_us, b.left != NO_PAGE
    interrupted = ((a.operation == CLOSE) | (b.operation == OPEN)) & (a.material == b.material)
    counts = (a.learner == b.learner) & ~interrupted & ((gap <= rule.idle_limit_us) | rule.credit_idle)
    page = np.where(has_left, b.left, a.shown)
    rows = np.flatnonzero(counts & (page != NO_PAGE))
    material = np.where(has_left, b.material, a.material)
    found = Visits(a.learner[rows], material[rows], page[rows], gap[rows].clip(max=rule.idle_limit_us))
    if rule.min_visit and len(rows):
        unbroken = (np.diff(rows) == 1) & (gap[rows[:-1]] <= rule.idle_limit_us)
        same = (np.diff(found.page) == 0) & (np.diff(found.material) == 0)
        starts = np.flatnonzero(np.r_[True, ~(unbroken & same)])
        joined = np.add.reduceat(found.time_us, starts)
        found = Visits(found.learner[starts], found.material[starts], found.page[starts], joined)
    long_enough = found.time_us >= max(1, round(rule.min_visit * SECOND))
    return Visits(*(column[long_enough] for column in found))


def _ordered(events: Events, materials: Sequence[str], idle_limit_us: int) -> Events:
    by_time = np.argsort(events.time_us, kind="stable")
    # numpy sorts 16-bit numbers by radix, which is several times as fast.
    learners = events.learner[by_time].astype(np.min_scalar_type(events.learner.max(initial=0)))
    events = events.take(by_time[np.argsort(learners, kind="stable")])
    tie = (np.diff(events.time_us) == 0) & (np.diff(events.learner) == 0)
    if not tie.any():
        return events
    rows, named = np.arange(len(tie) + 1), [Material(id) for id in materials]
    tied = np.r_[False, tie] | np.r_[tie, False]
    for start, end in np.flatnonzero(np.diff(np.r_[False, tied, False])).reshape(-1, 2).tolist():
        around = slice(max(start - 1, 0), end + 1)
        ordered = _ordered_rows(events, range(len(rows))[around], named, idle_limit_us)
        inside = [row for row in ordered if start <= row < end]
        rows[start:end] = inside + [-1] * (end - start - len(inside))
    return events.take(rows[rows >= 0])


def _ordered_rows(
    events: Events, rows: range, materials: Sequence[Material], idle_limit_us: int
) -> list[int]:
    """Return these rows in order and without repeats. Each event carries its row in place of its learner."""
    by_learner: dict[int, list[Event]] = {}
    columns = (column[rows.start : rows.stop].tolist() for column in events)
    for row, learner, time_us, operation, material, left, shown in zip(rows, *columns, strict=True):
        event = Event(str(row), time_us, operation, materials[material], left or None, shown or None)
        by_learner.setdefault(learner, []).append(event)
    return [int(event.learner) for own in by_learner.values() for event in in_order(own, idle_limit_us)]
