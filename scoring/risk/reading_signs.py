"""Finds the warning signs in a student's reading."""

import numpy as np

from lector.scoring.arrays import Floats
from lector.scoring.risk.reasons import Reason
from lector.scoring.risk.snapshot import ClassSnapshot

LITTLE = 0.25
"""Reading is little below this part of the class median."""
_MOST_TOPICS = 3


class ReadingSigns:
    """What stands out in a learner's reading. Each sign compares with the class, so a holiday is none."""

    def __init__(self, snapshot: ClassSnapshot) -> None:
        self._snapshot = snapshot
        self._totals, self._recent = snapshot.totals, snapshot.recent
        self._total = float(np.median(self._totals))
        self._class_reads = bool(np.mean(self._recent > 0) > 0.5)
        # Nobody falls short of a median of zero, so a hidden topic is never a reason.
        self.medians: Floats = np.median(snapshot.seconds, axis=0) * snapshot.taught

    def activity(self, learner: int) -> list[Reason]:
        total = float(self._totals[learner])
        if not total:
            return [Reason("never_read", seconds=0.0, median_seconds=round(self._total, 2))]
        reasons = []
        if self._class_reads and not self._recent[learner]:
            reasons.append(Reason("idle", days=int(np.argmax(self._snapshot.daily[learner, ::-1] > 0))))
        if total < LITTLE * self._total:
            reasons.append(Reason("little", seconds=round(total, 2), median_seconds=round(self._total, 2)))
        return reasons

    def skips_topics(self, learner: int) -> bool:
        """Check whether the topics that the learner read little take a third or more of the class's time."""
        skipped = self.medians[self._snapshot.seconds[learner] < LITTLE * self.medians].sum()
        return bool(skipped > 0 and skipped >= self.medians.sum() / 3)

    def gaps(self, learner: int, weights: Floats | None = None) -> list[Reason]:
        """List the topics read clearly less than the median, by shortfall times any `weights`."""
        topics, seconds = self._snapshot.topics, self._snapshot.seconds[learner]
        short = np.where(seconds < 0.75 * self.medians, self.medians - seconds, 0)
        order = short if weights is None else weights * np.sqrt(short)
        return [
            Reason("topic", topics[n], round(float(seconds[n]), 2), round(float(self.medians[n]), 2))
            for n in np.argsort(-order, kind="stable")[:_MOST_TOPICS]
            if order[n] > 0
        ]
