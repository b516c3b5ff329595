"""Sums a class's reading by slide, unit, deck, day and topic, as arrays with a column for each student."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from itertools import starmap
from typing import Generic, TypeVar

import numpy as np
from sqlalchemy import Connection

from lector.connector.analytics.scope import Scope
from lector.connector.store.columns import Places, columns_by_day
from lector.connector.store.outlines import SlideUnits
from lector.connector.store.schema.times import slide_times, topic_times
from lector.scoring.arrays import Floats, Ints
from lector.scoring.reading.events import SECOND

_Key = TypeVar("_Key", bound=Hashable)


@dataclass(frozen=True, slots=True)
class Sums(Generic[_Key]):
    """A figure for each key and student. A class's scopes share the table, and `places` picks from it."""

    rows: dict[_Key, int]
    table: Ints
    """Its first row is all zeros, and stands for the keys that nobody has read."""
    places: Ints
    divisor: int

    @property
    def nbytes(self) -> int:
        return self.table.nbytes

    def of(self, keys: Iterable[_Key]) -> Floats:
        """Return keys x students."""
        return self._picked(keys).take(self.places, axis=1) / self.divisor

    def total(self, keys: Iterable[_Key] | None = None) -> Floats:
        """Return each student's sum over these keys, or over all."""
        rows = self.table if keys is None else self._picked(keys)
        return np.asarray(rows.sum(axis=0)[self.places] / self.divisor)

    def _picked(self, keys: Iterable[_Key]) -> Ints:
        return self.table[[self.rows.get(key, 0) for key in keys]]


@dataclass(frozen=True, slots=True)
class ClassTimes:
    """A scope's seconds, which equal the sums of the exports' rows. A slide's key is (deck, slide)."""

    slides: Sums[tuple[int, int]]
    units: Sums[int]
    decks: Sums[int]
    days: Sums[int]
    visits: Sums[tuple[int, int]]
    """How often each student came to each slide."""
    last_days: Sums[int]
    """By deck, the number of the last day on which each student read it, or zero."""

    @property
    def nbytes(self) -> int:
        return sum(getattr(self, one.name).nbytes for one in fields(self))


def class_times(db: Connection, scope: Scope) -> ClassTimes:
    """Return the times of a scope's students in its period. One pass over the store serves all groups."""
    whole = scope.figures.get((ClassTimes, scope.week), lambda: _slide_sums(db, scope))
    return ClassTimes(*(replace(getattr(whole, one.name), places=scope.places) for one in fields(whole)))


def topic_sums(db: Connection, scope: Scope, topics: tuple[int, ...] | None = None) -> Sums[int]:
    """Return the seconds on these topics, or on all. Topic 0 is unassigned time."""
    whole = scope.figures.get((Sums, scope.week, topics), lambda: _topic_sums(db, scope, topics))
    return replace(whole, places=scope.places)


def class_median(seconds: Floats) -> Floats:
    """Return the median over the last axis, which has every student: one who read nothing counts as zero."""
    return np.asarray(np.median(seconds, axis=-1)) if seconds.shape[-1] else np.zeros(seconds.shape[:-1])


class _Adder(Generic[_Key]):
    """Builds the table of `Sums`, a day's records at a time."""

    def __init__(self, scope: Scope, kind: type[np.integer] = np.int64, how: np.ufunc = np.add) -> None:
        self._rows: dict[_Key, int] = {}
        self._table: Ints = np.zeros((1, len(scope.figures.students) + 1), dtype=kind)
        self._how = how

    def add(self, keys: Iterable[_Key], which: Ints, places: Ints, values: Ints) -> None:
        """Add each of `values` for the student in `places`, under the one of `keys` that `which` names."""
        rows = np.array([self._rows.setdefault(key, len(self._rows) + 1) for key in keys])
        width = self._table.shape[1]
        self._table.resize((len(self._rows) + 1, width), refcheck=False)
        cells = (rows * width)[which] + places
        self._how.at(self._table.reshape(-1), cells, values.astype(self._table.dtype, copy=False))

    def sums(self, divisor: int = SECOND) -> Sums[_Key]:
        return Sums(self._rows, self._table, np.arange(self._table.shape[1] - 1), divisor)


def _slide_sums(db: Connection, scope: Scope) -> ClassTimes:
    slides, visits = _Adder[tuple[int, int]](scope), _Adder[tuple[int, int]](scope, np.int32)
    units, decks, days = (_Adder[int](scope) for _ in range(3))
    last_days = _Adder[int](scope, how=np.maximum)
    place_of, unit_of = _student_places(scope), SlideUnits(db, scope.course.number).of
    wanted = slide_times.c["learner", "time_us", "visits", "deck", "version", "slide"]
    for day, columns in columns_by_day(db, slide_times, scope.covers(slide_times), *wanted):
        learner, time_us, count, *key = columns
        places, (keys, which) = place_of(learner), _distinct(key)
        their_slides, their_decks = [(deck, slide) for deck, _, slide in keys], [deck for deck, _, _ in keys]
        slides.add(their_slides, which, places, time_us)
        visits.add(their_slides, which, places, count)
        units.add(starmap(unit_of, keys), which, places, time_us)
        decks.add(their_decks, which, places, time_us)
        last_days.add(their_decks, which, places, np.full_like(which, day))
        days.add([day], np.zeros_like(which), places, time_us)
    return ClassTimes(
        slides.sums(), units.sums(), decks.sums(), days.sums(), visits.sums(1), last_days.sums(1)
    )


def _topic_sums(db: Connection, scope: Scope, topics: tuple[int, ...] | None) -> Sums[int]:
    sums, place_of = _Adder[int](scope), _student_places(scope)
    where = scope.covers(topic_times)
    if topics is not None:
        where &= topic_times.c.topic.in_(topics)
    wanted = topic_times.c["learner", "topic", "time_us"]
    for _, (learner, topic, time_us) in columns_by_day(db, topic_times, where, *wanted):
        keys, which = np.unique(topic, return_inverse=True)
        sums.add(keys.tolist(), which, place_of(learner), time_us)
    return sums.sums()


def _student_places(scope: Scope) -> Places:
    return Places([student.number for student in scope.figures.students])


def _distinct(columns: Sequence[Ints]) -> tuple[list[list[int]], Ints]:
    """Return the distinct rows of these columns, and for each row which of them it is."""
    lows = [column.min() for column in columns]
    raised = [column - low for column, low in zip(columns, lows, strict=True)]
    shape = [column.max() + 1 for column in raised]
    found, which = np.unique(np.ravel_multi_index(raised, shape), return_inverse=True)
    return (np.transpose(np.unravel_index(found, shape)) + lows).tolist(), which
