"""Trains a risk model on one week's class snapshot, and measures it by cross-validation."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold

from lector.scoring.arrays import Bools, Floats
from lector.scoring.risk.model import WeekModel
from lector.scoring.risk.snapshot import ACTIVITY, ClassSnapshot, features

_FOLDS, _REPEATS = 5, 4
_C = 0.3
_FEWEST_NON_READERS = 3
# However many topics there are, together they get as much room as this many features.
_TOPICS_AS = 10
# Every fold's model shares students with the others, so a cross-validated AUC varies more than a plain one.
_INFLATION = 2
_BINS = (0, 0.1, 0.25, 0.5, 0.75)


@dataclass(frozen=True, slots=True)
class Bin:
    """A calibration bin: its students, their mean predicted probability, and the share that failed."""

    students: int
    predicted: float
    observed: float


@dataclass(frozen=True, slots=True)
class WeekReport:
    """A week's accuracy. The baseline uses activity alone; `brier_by_chance` predicts the failing rate."""

    week: int
    auc: float
    auc_low: float
    auc_high: float
    baseline_auc: float
    baseline_low: float
    baseline_high: float
    brier: float
    brier_by_chance: float
    calibration: tuple[Bin, ...]
    better_than_chance: bool


def train_week(
    week: int, snapshot: ClassSnapshot, graded: Bools, failed: Bools
) -> tuple[WeekReport, WeekModel] | None:
    """Train and measure one week's model, or return None if no feature varies. `failed` covers the graded."""
    seen = features(snapshot)
    used = np.flatnonzero(seen.topics[graded].any(axis=0))
    scale = min(1.0, (_TOPICS_AS / max(len(used), 1)) ** 0.5)
    activity = seen.activity[graded]
    table = np.hstack([activity, scale * seen.topics[graded][:, used]])
    if not np.ptp(table, axis=0).any():
        return None
    auc, probabilities = _cross_validated(table, failed)
    baseline, _ = _cross_validated(activity, failed)
    low, high = interval(auc, failed)
    report = WeekReport(
        week,
        *(round(auc, 3), low, high),
        *(round(baseline, 3), *interval(baseline, failed)),
        brier=round(float(np.mean((probabilities - failed) ** 2)), 3),
        brier_by_chance=round(float(failed.var()), 3),
        calibration=_calibration(probabilities, failed),
        better_than_chance=low > 0.5,
    )
    fitted = _fit(table, failed)
    of_activity, of_topics = np.split(fitted.coef_[0], [len(ACTIVITY)])
    return report, WeekModel(
        week,
        round(float(fitted.intercept_[0]), 4),
        dict(zip(ACTIVITY, of_activity.round(4).tolist(), strict=True)),
        dict(zip((snapshot.keys[n] for n in used), (scale * of_topics).round(4).tolist(), strict=True)),
        saw_non_readers=int((snapshot.totals[graded] == 0).sum()) >= _FEWEST_NON_READERS,
    )


def interval(auc: float, failed: Bools) -> tuple[float, float]:
    """Return an AUC's 95% confidence interval (Hanley and McNeil 1982; Newcombe 2006)."""
    m, n, true = int(failed.sum()), int((~failed).sum()), np.linspace(0, 1, 1001)
    pairs = (1 - true) / (2 - true) + true / (1 + true)
    variance = _INFLATION * true * (1 - true) * (1 + ((m + n) / 2 - 1) * pairs) / (m * n)
    inside = true[np.abs(auc - true) <= 1.96 * np.sqrt(variance) + 0.0005]
    return round(float(inside[0]), 3), round(float(inside[-1]), 3)


def _cross_validated(table: Floats, failed: Bools) -> tuple[float, Floats]:
    """Return the folds' mean AUC and the predictions. Unequal failing rates would bias a pooled AUC down."""
    folds = min(_FOLDS, int(failed.sum()), int((~failed).sum()))
    splits = RepeatedStratifiedKFold(n_splits=folds, n_repeats=_REPEATS, random_state=0)
    aucs, probabilities = [], np.zeros(len(failed))
    for known, unseen in splits.split(table, failed):
        predicted = _fit(table[known], failed[known]).predict_proba(table[unseen])[:, 1]
        aucs.append(roc_auc_score(failed[unseen], predicted.round(9)))
        probabilities[unseen] += predicted / _REPEATS
    return float(np.mean(aucs)), probabilities


def _fit(table: Floats, failed: Bools) -> LogisticRegression:
    return LogisticRegression(C=_C, max_iter=1000).fit(table, failed)


def _calibration(probabilities: Floats, failed: Bools) -> tuple[Bin, ...]:
    places = np.digitize(probabilities, _BINS)
    return tuple(
        Bin(int(own.sum()), round(float(probabilities[own].mean()), 3), round(float(failed[own].mean()), 3))
        for own in (places == place for place in np.unique(places))
    )
