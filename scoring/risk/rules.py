"""Rules that need no history. Each compares with the class, so that a holiday flags nobody."""

import numpy as np

from lector.scoring.preferences.topic_shares import Floats
from lector.scoring.risk.reasons import Reason
from lector.scoring.risk.snapshot import ClassSnapshot

LITTLE = 0.25
"""Reading is little below this part of the class median."""
_MOST_TOPICS = 3


class Flags:
    def __init__(self, standing: ClassSnapshot) -> None:
        self._standing = standing
        self._totals, self._recent = standing.totals, standing.recent
        self._total = float(np.median(self._totals))
        self._class_reads = bool(np.mean(self._recent > 0) > 0.5)
        self.medians: Floats = np.median(standing.seconds, axis=0)

    def activity(self, learner: int) -> list[Reason]:
        total = float(self._totals[learner])
        if not total:
            return [Reason("never_read", seconds=0.0, median_seconds=round(self._total, 2))]
        reasons = []
        if self._class_reads and not self._recent[learner]:
            reasons.append(Reason("idle", days=int(np.argmax(self._standing.daily[learner, ::-1] > 0))))
        if total < LITTLE * self._total:
            reasons.append(Reason("little", seconds=round(total, 2), median_seconds=round(self._total, 2)))
        return reasons

    def skips_topics(self, learner: int) -> bool:
        """Whether the topics that they read little take a third or more of the class's time."""
        skipped = self.medians[self._standing.seconds[learner] < LITTLE * self.medians].sum()
        return bool(skipped > 0 and skipped >= self.medians.sum() / 3)

    def gaps(self, learner: int, weights: Floats | None = None) -> list[Reason]:
        """Topics read clearly less than the median: the largest gaps first, times any `weights`."""
        seconds = self._standing.seconds[learner]
        short = np.where(seconds < 0.75 * self.medians, self.medians - seconds, 0)
        order = short if weights is None else weights * np.sqrt(short)
        return [
            Reason("topic", self._standing.topics[n], round(float(seconds[n]), 2), self._median(n))
            for n in np.argsort(-order, kind="stable")[:_MOST_TOPICS]
            if order[n] > 0
        ]

    def _median(self, topic: int) -> float:
        return round(float(self.medians[topic]), 2)
