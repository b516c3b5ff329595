"""Whom to contact in a running course."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from lector.scoring.arrays import Floats
from lector.scoring.risk.model import Prediction
from lector.scoring.risk.reasons import Reason
from lector.scoring.risk.snapshot import ClassSnapshot

LITTLE = 0.25
"""Reading is little below this part of the class median."""
_MOST_TOPICS = 3


class RiskRules:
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


RiskStatus = Literal["contact", "ok", "unknown"]


@dataclass(frozen=True, slots=True)
class Score:
    """`probability` is that of failing; there is none without a model that covers this student."""

    status: RiskStatus
    probability: float | None
    reasons: tuple[Reason, ...]


def score_class(standing: ClassSnapshot, prediction: Prediction | None, contact_from: float) -> list[Score]:
    """One score for each learner. The flags of activity hold with a model too."""
    flags, scores = RiskRules(standing), []
    for learner, total in enumerate(standing.totals):
        reasons = flags.activity(learner)
        probability = None
        if prediction is not None and (total or prediction.covers_non_readers):
            # No class is large enough to support a claim of certainty.
            probability = round(float(prediction.probabilities[learner].clip(0.01, 0.99)), 2)
            if total and probability >= contact_from:
                reasons += flags.gaps(learner, prediction.pushes[learner]) or [Reason("pattern")]
        elif total and (reasons or flags.skips_topics(learner)):
            reasons += flags.gaps(learner)
        scores.append(Score("contact" if reasons else "ok", probability, tuple(reasons)))
    return scores
