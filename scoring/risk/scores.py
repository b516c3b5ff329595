"""Finds the at-risk students of a running course, by fixed rules and by a model's prediction."""

from dataclasses import dataclass, replace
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
    """The rules that need no model. Each compares with the class, so that a holiday flags nobody."""

    def __init__(self, snapshot: ClassSnapshot) -> None:
        self._snapshot = snapshot
        self._totals, self._recent = snapshot.totals, snapshot.recent
        self._total = float(np.median(self._totals))
        self._class_reads = bool(np.mean(self._recent > 0) > 0.5)
        self.medians: Floats = np.median(snapshot.seconds, axis=0)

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


RiskStatus = Literal["contact", "ok", "unknown"]


@dataclass(frozen=True, slots=True)
class Score:
    """One student's risk. `probability` is that of failing, and needs a model that covers the student."""

    status: RiskStatus
    probability: float | None
    reasons: tuple[Reason, ...]


def score_class(snapshot: ClassSnapshot, prediction: Prediction | None, contact_from: float) -> list[Score]:
    """Score each learner. The rules on activity apply with a model too."""
    rules, scores = RiskRules(snapshot), []
    for learner, total in enumerate(snapshot.totals):
        reasons = rules.activity(learner)
        probability = None
        if prediction is not None and (total or prediction.covers_non_readers):
            # No class is large enough to support a claim of certainty.
            probability = round(float(prediction.probabilities[learner].clip(0.01, 0.99)), 2)
            if total and probability >= contact_from:
                reasons += rules.gaps(learner, prediction.pushes[learner]) or [Reason("pattern")]
        elif total and (reasons or rules.skips_topics(learner)):
            reasons += rules.gaps(learner)
        scores.append(Score("contact" if reasons else "ok", probability, tuple(reasons)))
    return scores


def with_files(score: Score, files: int, decks_read: int, *, recently: bool) -> Score:
    """Allow for the files that a student opened outside the reader, where their reading is not seen.

    A warning stands only if the files could not explain it: they are fewer than half as many as the decks
    that the student read in the reader, and none was opened while the student seemed idle.
    """
    if not files or score.status == "ok":
        return score
    outside = Reason("outside", files=files)
    seems_idle = any(reason.kind == "idle" for reason in score.reasons)
    if score.status == "contact" and (2 * files >= decks_read or (recently and seems_idle)):
        return Score("unknown", None, (outside,))
    return replace(score, reasons=(*score.reasons, outside))
