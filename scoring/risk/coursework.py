"""A class's hand-ins and marks as they stood at one moment."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lector.scoring.arrays import Bools, Floats, Ints
from lector.scoring.reading.events import DAY


@dataclass(frozen=True, slots=True)
class Coursework:
    """Learners x tasks: who has `done` a task, on which day it was `handed_in`, and its latest mark.

    Days have fractions, marks run from 0 to 1, and what is not known is NaN. `overdue` flags the tasks whose
    deadline is known and past.
    """

    done: Bools
    handed_in: Floats
    marks: Floats
    overdue: Bools

    @property
    def expected(self) -> Bools:
        """Flag the tasks that can be missed: most of the class has handed them in, or they are overdue.

        An overdue task that nobody has handed in is not one, since its hand-ins may just not reach us.
        """
        done = self.done.sum(axis=0)
        return np.asarray((2 * done > len(self.done)) | (self.overdue & (done > 0)))

    @property
    def delays(self) -> Floats:
        """Return the days by which each hand-in of an expected task came after the class's median one."""
        days = self.handed_in[:, self.expected & ~np.isnan(self.handed_in).all(axis=0)]
        return np.asarray(days - np.nanmedian(days, axis=0)) if days.size else days

    @property
    def comparable_marks(self) -> Floats:
        """Return the marks of the tasks in which a tenth of the class, and at least three, have one."""
        marked = (~np.isnan(self.marks)).sum(axis=0)
        return self.marks[:, marked >= max(3, len(self.marks) / 10)]

    def only(self, kept: Bools) -> Self:
        return replace(self, done=self.done[kept], handed_in=self.handed_in[kept], marks=self.marks[kept])


@dataclass(frozen=True, slots=True)
class TaskHistory:
    """Every hand-in and mark of a class of `learners`, one at each index, in any order.

    `marks` is NaN for a hand-in alone. `due_us` has each task's deadline, or infinity.
    """

    learners: int
    due_us: Floats
    rows: Ints
    tasks: Ints
    times_us: Ints
    hand_ins: Bools
    marks: Floats

    def until(self, time_us: int) -> Coursework:
        """Return what was known at a moment.

        A mark shows a hand-in, though not its day. Where hand-ins are known, a zero alone shows none.
        """
        shape = (self.learners, len(self.due_us))
        handed_in, marks = np.full(shape, np.nan), np.full(shape, np.nan)
        known = self.times_us <= time_us
        own = known & self.hand_ins
        np.fmin.at(handed_in, (self.rows[own], self.tasks[own]), self.times_us[own] / DAY)
        marked = np.flatnonzero(known & ~np.isnan(self.marks))
        newest_first = marked[np.lexsort((self.marks[marked], self.times_us[marked]))[::-1]]
        cells = self.rows[newest_first] * shape[1] + self.tasks[newest_first]
        cells, first = np.unique(cells, return_index=True)
        marks.flat[cells] = self.marks[newest_first[first]]
        done = ~np.isnan(handed_in)
        done |= np.where(done.any(axis=0), marks > 0, marks >= 0)
        return Coursework(done, handed_in, marks, self.due_us <= time_us)
