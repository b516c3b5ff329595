"""Finds the facts about a student that explain a high rank."""

from collections.abc import Iterator

import numpy as np

from lector.scoring.arrays import Floats
from lector.scoring.risk.features import mean_of_known
from lector.scoring.risk.reading_signs import LITTLE, ReadingSigns
from lector.scoring.risk.reasons import Kind, Reason
from lector.scoring.risk.snapshot import RECENT_DAYS, ClassSnapshot

_DAYS = 14
LOW_MARKS_POINTS = 10
"""A mean mark is clearly low from this many points under the class median."""


class WarningSigns:
    """The ways in which each learner falls short of the class. Medians are those of the whole class."""

    def __init__(self, snapshot: ClassSnapshot) -> None:
        self._reading, self._beyond_reading = ReadingSigns(snapshot), snapshot.beyond_reading
        self._came, self._has_read = snapshot.came, snapshot.totals > 0
        self._most_have_read = bool(self._has_read.mean() > 0.5)
        active = (snapshot.activity if self._beyond_reading else snapshot.daily) > 0
        self._most_are_active = bool(active[:, -RECENT_DAYS:].any(axis=1).mean() > 0.5)
        self._days_away = active[:, ::-1].argmax(axis=1)
        self._days, self._actions = active[:, -_DAYS:].sum(axis=1), snapshot.actions[:, -_DAYS:].sum(axis=1)
        self._median_days, self._median_actions = (
            float(np.median(self._days)),
            float(np.median(self._actions)),
        )
        work = snapshot.work
        expected, delays, marks = work.expected, work.delays, work.comparable_marks
        self._tasks, self._missed = int(expected.sum()), (~work.done[:, expected]).sum(axis=1)
        self._handed_in, self._late = (~np.isnan(delays)).sum(axis=1), (delays >= 1).sum(axis=1)
        medians = np.where(np.isnan(marks), np.nan, np.nanmedian(marks, axis=0)) if marks.size else marks
        self._marks, self._median_marks = (np.rint(100 * mean_of_known(one)) for one in (marks, medians))

    def of(self, learner: int, *, urgent: bool, pushes: Floats | None = None) -> tuple[Reason, ...]:
        """List a learner's clear signs. An `urgent` one without any gets skipped topics, or slight signs.

        `pushes` is what each topic adds to the learner's log odds. Topics that raise them are always named.
        """
        if not self._came[learner]:
            return (Reason("never_came"),) if self._beyond_reading else tuple(self._reading.activity(learner))
        shortfalls = [*self._in_tasks(learner), *self._in_activity(learner)]
        reasons = [reason for reason, clear in shortfalls if clear]
        if self._has_read[learner] or self._most_have_read:
            absent = any(reason.kind == "absent" for reason in reasons)
            reasons += [one for one in self._reading.activity(learner) if not (absent and one.kind == "idle")]
        if not urgent:
            return tuple(reasons)
        by_topics = pushes is not None and pushes.sum() > 0
        if self._has_read[learner] and (by_topics or (not reasons and self._reading.skips_topics(learner))):
            reasons += self._reading.gaps(learner, pushes if by_topics else None)
        slight = [reason for reason, _ in shortfalls] or self._reading.gaps(learner)
        return tuple(reasons or slight or [Reason("pattern" if by_topics else "overall")])

    def _in_tasks(self, learner: int) -> Iterator[tuple[Reason, bool]]:
        """Yield each shortfall in tasks, and whether it is clear."""
        if missed := int(self._missed[learner]):
            yield Reason("missed", count=missed, tasks=self._tasks), True
        mark, median = int(self._marks[learner]), int(self._median_marks[learner])
        if mark < median:
            yield Reason("marks", percent=mark, median=median), median - mark >= LOW_MARKS_POINTS
        if late := int(self._late[learner]):
            tasks = int(self._handed_in[learner])
            yield Reason("late", count=late, tasks=tasks), late > 1 and 2 * late > tasks

    def _in_activity(self, learner: int) -> Iterator[tuple[Reason, bool]]:
        """Yield the plainest shortfall in activity, if there is one, and whether it is clear."""
        away, days, actions = (int(one[learner]) for one in (self._days_away, self._days, self._actions))
        few_days = 2 * days < self._median_days
        if self._most_are_active and away >= RECENT_DAYS:
            if self._beyond_reading:
                yield Reason("absent", days=away), True
        elif not few_days and actions < LITTLE * self._median_actions:
            yield Reason("few_actions", count=actions, days=_DAYS, median=self._median_actions), True
        elif days < self._median_days:
            kind: Kind = "few_days" if self._beyond_reading else "few_reading_days"
            yield Reason(kind, count=days, days=_DAYS, median=self._median_days), few_days
