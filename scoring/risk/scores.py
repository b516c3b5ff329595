"""Ranks the students of a running course, and decides whom to contact."""

import math
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from lector.scoring.arrays import Bools, Floats, Ints
from lector.scoring.risk.features import activity_features
from lector.scoring.risk.model import DefaultModel, Prediction, as_reported
from lector.scoring.risk.reasons import OfReading, Reason
from lector.scoring.risk.signs import WarningSigns
from lector.scoring.risk.snapshot import ClassSnapshot

RiskStatus = Literal["contact", "ok", "unknown"]


@dataclass(frozen=True, slots=True)
class Score:
    """One student's risk. `probability` is that of failing, and needs a local model that covers the student.

    `place` orders the students who were scored together, from 0 for the most at risk.
    """

    status: RiskStatus
    probability: float | None
    reasons: tuple[Reason, ...]
    place: int = 0


def score_by_default(snapshot: ClassSnapshot, model: DefaultModel, contact_share: float) -> list[Score]:
    """Rank a class. Those who never came, and the top of the ranking, are to be contacted."""
    odds, came = activity_features(snapshot) @ model.weights, snapshot.came
    places, signs = _places(odds, came), WarningSigns(snapshot)
    top = _top(np.where(came, odds.round(9), odds.max() + 1), contact_share)
    return [
        Score("contact" if contact else "ok", None, signs.of(learner, urgent=contact), place)
        for learner, (contact, place) in enumerate(zip((top | ~came).tolist(), places.tolist(), strict=True))
    ]


def score_by_prediction(snapshot: ClassSnapshot, prediction: Prediction, contact_from: float) -> list[Score]:
    """Rank a class. Those who never came, and those likely enough to fail, are to be contacted."""
    came, signs = snapshot.came, WarningSigns(snapshot)
    # Nobody is more at risk than those who never came, so that the ranks and the probabilities agree.
    odds = np.where(came, prediction.odds, prediction.odds.max())
    places, scores = _places(odds, came).tolist(), []
    for learner, chance in enumerate(as_reported(odds)):
        contact = not came[learner] or chance >= contact_from
        reasons = signs.of(learner, urgent=contact, pushes=prediction.pushes[learner])
        known = chance if came[learner] or prediction.covers_absent else None
        scores.append(Score("contact" if contact else "ok", known, reasons, places[learner]))
    return scores


def _top(odds: Floats, share: float) -> Bools:
    """Flag the highest odds. Equals at the border stay together, and are in if they are above the median."""
    count = math.ceil(round(share * len(odds), 6))
    border = np.sort(odds)[-count] if count else np.inf
    # The lowest are never flagged, so neither is a class of one.
    top = (odds >= border) & (odds > odds.min())
    return np.asarray(top if top.sum() == count or border > np.median(odds) else odds > border)


def _places(odds: Floats, came: Bools) -> Ints:
    return np.argsort(np.lexsort((-odds.round(9), came)))


def naming_files(score: Score, files: int) -> Score:
    """Add the files that a student opened outside the reader, if a reason speaks of their reading.

    Of somebody who has opened files, it is never said that they have read nothing.
    """
    if files and any(reason.kind in get_args(OfReading) for reason in score.reasons):
        kept = (reason for reason in score.reasons if reason.kind != "never_read")
        return replace(score, reasons=(*kept, Reason("outside", files=files)))
    return score


def with_files(score: Score, files: int, decks_read: int, *, recently: bool) -> Score:
    """Allow for the files that a student opened outside the reader, where their reading is not seen.

    A warning stands only if the files could not explain it: they are fewer than half as many as the decks
    that the student read in the reader, and none was opened while the student seemed idle.
    """
    if not files or (score.status == "ok" and not score.reasons):
        return score
    outside = Reason("outside", files=files)
    seems_idle = any(reason.kind in ("idle", "few_reading_days") for reason in score.reasons)
    if score.status != "unknown" and (2 * files >= decks_read or (recently and seems_idle)):
        return Score("unknown", None, (outside,), score.place)
    return replace(score, reasons=(*score.reasons, outside))
