"""Whom to contact in a running course."""

from dataclasses import dataclass
from typing import Literal

from lector.scoring.risk.model import Prediction
from lector.scoring.risk.reasons import Reason
from lector.scoring.risk.rules import Flags
from lector.scoring.risk.snapshot import ClassSnapshot

Status = Literal["contact", "ok", "unknown"]


@dataclass(frozen=True, slots=True)
class Score:
    """`probability` is that of failing; there is none without a model that covers this student."""

    status: Status
    probability: float | None
    reasons: tuple[Reason, ...]


def score_class(standing: ClassSnapshot, prediction: Prediction | None, contact_from: float) -> list[Score]:
    """One score for each learner. The flags of activity hold with a model too."""
    flags, scores = Flags(standing), []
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
