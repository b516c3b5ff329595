"""What a model sees. Everything is standardised within the class, so that offerings can be compared."""

from dataclasses import dataclass

import numpy as np

from lector.scoring.preferences.topic_shares import Floats, shares
from lector.scoring.risk.snapshot import ClassSnapshot

ACTIVITY = ("seconds", "recent_seconds", "days", "visits", "slides")
_FEWEST_READERS = 0.2
_FURTHEST = 3
_CONSTANT = 1e-9


@dataclass(frozen=True, slots=True)
class Features:
    """Learners x ACTIVITY, and learners x topics. A column that tells nothing is all zeros."""

    activity: Floats
    topics: Floats


def features(standing: ClassSnapshot) -> Features:
    totals = standing.totals
    days = (standing.daily > 0).sum(axis=1)
    counts = np.column_stack([totals, standing.recent, days, standing.visits, standing.slides])
    # Who has not read has no preferences, and stays at the mean; the counts tell of them.
    topics, readers = np.zeros_like(standing.seconds), totals > 0
    if readers.any():
        seconds = standing.seconds[readers]
        common = (seconds > 0).mean(axis=0) >= _FEWEST_READERS
        topics[readers] = _standardised(np.sqrt(shares(seconds, totals[readers]))) * common
    return Features(_standardised(np.sqrt(counts)), topics)


def _standardised(values: Floats) -> Floats:
    spread = values.std(axis=0)
    scores = np.divide(
        values - values.mean(axis=0), spread, out=np.zeros_like(values), where=spread > _CONSTANT
    )
    return np.asarray(scores.clip(-_FURTHEST, _FURTHEST))
