"""Keeps what has been computed about a large class for a short while, for all who ask for it."""

import threading
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import Connection, bindparam, func, select

from lector.connector.analytics.roster import Student, students_of
from lector.connector.store.database import now_us
from lector.connector.store.prepared import PreparedQuery
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.schema.annotations import annotations
from lector.connector.store.schema.courses import decks
from lector.connector.store.schema.people import launch_details, rosters
from lector.connector.store.schema.times import changes
from lector.connector.store.shared_state import SharedCounter, counter
from lector.scoring.reading.events import SECOND

_LARGE_CLASS = 100
_LONGEST_US = 120 * SECOND
_LAG_US_PER_STUDENT = SECOND // 100
_MOST_BYTES = 96 * 2**20
_BYTES_PER_STUDENT = 200

_Value = TypeVar("_Value")
_COURSE = bindparam("course", type_=changes.c.course.type)
_STUCK = annotations.c.deck.in_(select(decks.c.id).filter_by(course=_COURSE)) & (
    annotations.c.kind == bindparam("kind")
)
_STATE = PreparedQuery(
    select(
        select(rosters.c.revision).filter_by(course=_COURSE).label("roster"),
        select(func.max(changes.c.change)).filter_by(course=_COURSE).label("change"),
        select(func.max(launch_details.c.launched_us)).filter_by(course=_COURSE).label("launch"),
        select(func.count()).where(_STUCK).label("stuck"),
    )
)


class _State(NamedTuple):
    setup: tuple[object, ...]
    """Changes with the decks, the topics, the roster and every erasure."""
    activity: tuple[object, ...]
    """Changes when somebody reads, launches or gets stuck."""


@dataclass(slots=True, eq=False)
class Figures:
    """A course's students at `made_us`, and what has been computed about them since. Threads may share it."""

    students: list[Student]
    made_us: int
    _values: OrderedDict[Hashable, tuple[Any, int]] = field(default_factory=OrderedDict)
    _computing: threading.RLock = field(default_factory=threading.RLock)
    _changing: threading.Lock = field(default_factory=threading.Lock)

    def get(self, key: Hashable, compute: Callable[[], _Value]) -> _Value:
        """Return the value with this key, which callers must not change. One is computed at a time.

        A large value should tell its size as `nbytes`, since those used least recently make way.
        """
        if not (kept := self._kept(key)):
            with self._computing:
                kept = self._kept(key) or self._keep(key, compute())
        value: _Value = kept[0]
        return value

    def clear(self) -> None:
        """Free the values now. Rendered pages refer to them in cycles, which are collected only rarely."""
        with self._changing:
            self._values.clear()

    def _kept(self, key: Hashable) -> tuple[Any, int] | None:
        with self._changing:
            if key in self._values:
                self._values.move_to_end(key)
            return self._values.get(key)

    def _keep(self, key: Hashable, value: object) -> tuple[Any, int]:
        kept = value, getattr(value, "nbytes", 0) + _BYTES_PER_STUDENT * max(len(self.students), _LARGE_CLASS)
        with self._changing:
            while self._values and kept[1] + sum(size for _, size in self._values.values()) > _MOST_BYTES:
                self._values.popitem(last=False)
            self._values[key] = kept
        return kept


def new_figures(db: Connection, course: StoredCourse) -> Figures:
    return Figures(students_of(db, course.number), now_us(db))


class FigureCache:
    """Holds the figures of each class of 100 or more. Any thread may use it.

    A change of the course's setup ends them at once. Students are active all the time, so new activity ends
    them only after a second for every 100 students. None are kept for more than two minutes.
    """

    def __init__(self) -> None:
        self._locks: dict[int, threading.Lock] = defaultdict(threading.Lock)
        self._kept: dict[int, tuple[_State, Figures]] = {}

    def of(self, db: Connection, course: StoredCourse) -> Figures:
        roster, *activity = _STATE.first(db, course=course.number, kind="stuck")
        state = _State((course, roster, counter(db, SharedCounter.CACHE_EPOCH)), tuple(activity))
        with self._locks[course.number]:
            time_us = now_us(db)
            for number, (_, old) in self._kept.copy().items():
                if not 0 <= time_us - old.made_us < _LONGEST_US:
                    self._drop(number)
            if (kept := self._kept.get(course.number)) and _stands(*kept, state, time_us):
                return kept[1]
            self._drop(course.number)
            figures = new_figures(db, course)
            if len(figures.students) >= _LARGE_CLASS:
                self._kept[course.number] = state, figures
            return figures

    def _drop(self, course: int) -> None:
        if kept := self._kept.pop(course, None):
            kept[1].clear()


def _stands(then: _State, figures: Figures, now: _State, time_us: int) -> bool:
    young = time_us - figures.made_us < _LAG_US_PER_STUDENT * len(figures.students)
    return then.setup == now.setup and (young or then.activity == now.activity)
