"""Scores with a model of the format `lector-risk-1`, which knows only reading and has rules of its own."""

from dataclasses import replace

import numpy as np

from lector.scoring.arrays import standardised
from lector.scoring.risk.features import Features, topic_shares
from lector.scoring.risk.model import Prediction, as_reported
from lector.scoring.risk.reading_signs import ReadingSigns
from lector.scoring.risk.reasons import Reason
from lector.scoring.risk.scores import Score
from lector.scoring.risk.snapshot import ClassSnapshot

_COUNTS = ("seconds", "recent_seconds", "days", "visits", "slides")
_SIGN_ORDER = {"never_read": 0, "idle": 1, "little": 2}


def reading_features(snapshot: ClassSnapshot) -> Features:
    days = (snapshot.daily > 0).sum(axis=1)
    counts = np.column_stack([snapshot.totals, snapshot.recent, days, snapshot.visits, snapshot.slides])
    return Features(_COUNTS, standardised(np.sqrt(counts)).clip(-3, 3), topic_shares(snapshot))


def score_by_reading(snapshot: ClassSnapshot, prediction: Prediction, contact_from: float) -> list[Score]:
    """Score each learner. No, little or no recent reading means contact, whatever the probability."""
    signs, scores = ReadingSigns(snapshot), []
    for learner, (total, chance) in enumerate(
        zip(snapshot.totals, as_reported(prediction.odds), strict=True)
    ):
        reasons = signs.activity(learner)
        if total and chance >= contact_from:
            reasons += signs.gaps(learner, prediction.pushes[learner]) or [Reason("pattern")]
        known = chance if total or prediction.covers_absent else None
        scores.append(Score("contact" if reasons else "ok", known, tuple(reasons)))
    order = sorted(range(len(scores)), key=lambda learner: _urgency(scores[learner]))
    return [replace(one, place=place) for one, place in zip(scores, np.argsort(order).tolist(), strict=True)]


def _urgency(score: Score) -> tuple[bool, float, int]:
    sign = min((_SIGN_ORDER.get(reason.kind, 3) for reason in score.reasons), default=3)
    return sign > 0, -(score.probability or 0), sign
