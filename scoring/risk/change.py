"""Compares what a student has done since a day with what they did before it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lector.scoring.arrays import Bools, Floats
from lector.scoring.risk.snapshot import ClassSnapshot


@dataclass(frozen=True, slots=True)
class Change:
    """A student's last `days` days. Each figure `_before` is of as many days before those."""

    days: int
    active_days: int
    active_days_before: int
    seconds: float
    seconds_before: float
    hand_ins: int


@dataclass(frozen=True, slots=True)
class DailyRecord:
    """Learners x days up to `last_day`: who was `active`, and `seconds` read. `handed_in` has tasks' days.

    `rows` maps a learner's number to their row.
    """

    rows: dict[int, int]
    last_day: int
    active: Bools
    seconds: Floats
    handed_in: Floats

    @classmethod
    def of(cls, snapshot: ClassSnapshot, learners: Sequence[int], last_day: int) -> Self:
        rows = {learner: row for row, learner in enumerate(learners)}
        return cls(rows, last_day, snapshot.activity > 0, snapshot.daily, snapshot.work.handed_in)

    @property
    def nbytes(self) -> int:
        return self.active.nbytes + self.seconds.nbytes + self.handed_in.nbytes

    def since(self, learner: int, day: int, start: float) -> Change | None:
        """Count from a day on, or return None if the data ends before it.

        `start` is when that day begins, in the days with fractions that hand-ins have.
        """
        if (days := self.last_day - day + 1) < 1:
            return None
        row, spans = self.rows[learner], (slice(-days, None), slice(-2 * days, -days))
        active, active_before = (int(self.active[row, span].sum()) for span in spans)
        seconds, seconds_before = (float(self.seconds[row, span].sum()) for span in spans)
        hand_ins = int(np.sum(self.handed_in[row] >= start))
        return Change(days, active, active_before, seconds, seconds_before, hand_ins)
