"""Trains a risk model on one week's class snapshot, and measures it by cross-validation."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata
from sklearn.model_selection import RepeatedStratifiedKFold

from lector.scoring.arrays import Bools, Floats, Ints
from lector.scoring.risk.features import FEATURES, OF_ACTIVITY, features
from lector.scoring.risk.model import DefaultModel, WeekModel, probability
from lector.scoring.risk.regression import fit
from lector.scoring.risk.snapshot import ClassSnapshot

FEWEST_IN_GROUP = 3
_FOLDS, _REPEATS = 5, 4
# Precisions of the priors: for the intercept, for the factor on the default model's coefficients, and for
# each coefficient's departure from those. Under _FIRM, it takes hundreds of students to move one.
_OF_INTERCEPT, _OF_FACTOR, _FIRM, _LOOSE = 0.1, 8, 150, 3
_FEWEST_ABSENT = 3
_GONE_DAYS = 14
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
    """A week's accuracy. The baseline uses activity alone; `brier_by_chance` predicts the failing rate.

    `default_auc` is that of the default model on the same `students`.
    """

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
    default_auc: float
    uses_topics: bool
    students: int


@dataclass(frozen=True, slots=True)
class _Candidate:
    """A way to learn: from these columns, starting at `start` and held to it by `firmness`."""

    table: Floats
    start: Floats
    firmness: float

    def fitted(self, rows: Ints, failed: Bools) -> tuple[float, Floats]:
        """Return the intercept and the coefficients."""
        table, columns = self.table[rows], len(self.start)
        design = np.column_stack([np.ones(len(table)), table @ self.start, table])
        firmness = np.array([_OF_INTERCEPT, _OF_FACTOR, *[self.firmness] * columns])
        found = fit(design, failed[rows], np.array([0.0, 1.0, *[0.0] * columns]), firmness)
        return float(found[0]), found[1] * self.start + found[2:]

    def cross_validated(self, failed: Bools) -> tuple[float, Floats]:
        """Return the folds' mean AUC and the predictions. A pooled AUC would be biased down."""
        folds = min(_FOLDS, int(failed.sum()), int((~failed).sum()))
        splits = RepeatedStratifiedKFold(n_splits=folds, n_repeats=_REPEATS, random_state=0)
        aucs, probabilities = [], np.zeros(len(failed))
        for known, unseen in splits.split(self.table, failed):
            intercept, weights = self.fitted(known, failed)
            odds = intercept + self.table[unseen] @ weights
            aucs.append(area_under_curve(odds, failed[unseen]))
            probabilities[unseen] += probability(odds) / _REPEATS
        return float(np.mean(aucs)), probabilities


def still_there(snapshot: ClassSnapshot, withdrew: Bools) -> Bools:
    """Flag the students who had not yet left. Grades give no day, so two silent weeks stand for leaving."""
    active = snapshot.active_within(_GONE_DAYS)
    return ~withdrew | active if 4 * active.sum() >= len(active) else np.ones_like(active)


def train_week(
    week: int, snapshot: ClassSnapshot, kept: Bools, failed: Bools, default: DefaultModel
) -> tuple[WeekReport, WeekModel] | None:
    """Train and measure one week's model on the students `kept`, or return None if nothing can be learnt.

    The model stays near the default one, unless a freer one, without or with topic shares, wins by more than
    the AUC's standard error.
    """
    seen, failed = features(snapshot), failed[kept]
    used = np.flatnonzero(seen.topics[kept].any(axis=0))
    scale = min(1.0, (_TOPICS_AS / max(len(used), 1)) ** 0.5)
    table, start = seen.activity[kept], default.weights
    with_topics = np.hstack([table, scale * seen.topics[kept][:, used]])
    if min(failed.sum(), (~failed).sum()) < FEWEST_IN_GROUP or not np.ptp(with_topics, axis=0).any():
        return None
    chosen = near_default = _Candidate(table, start, _FIRM)
    auc, probabilities = chosen.cross_validated(failed)
    freer = [_Candidate(table, start, _LOOSE), _Candidate(with_topics, np.pad(start, (0, len(used))), _LOOSE)]
    for candidate in freer[: 1 + bool(len(used))]:
        found = candidate.cross_validated(failed)
        low, high = interval(auc, failed, _INFLATION)
        if found[0] - auc > (high - low) / 4:
            chosen, (auc, probabilities) = candidate, found
    counts = len(OF_ACTIVITY)
    baseline, _ = _Candidate(table[:, :counts], start[:counts], _LOOSE).cross_validated(failed)
    # Near the default model, the folds hardly change the ranking, so they add no variance.
    low, high = interval(auc, failed, 1 if chosen is near_default else _INFLATION)
    intercept, weights = chosen.fitted(np.arange(len(failed)), failed)
    of_features, of_topics = np.split(weights, [len(FEATURES)])
    report = WeekReport(
        week,
        *(round(auc, 3), low, high),
        *(round(baseline, 3), *interval(baseline, failed, _INFLATION)),
        brier=round(float(np.mean((probabilities - failed) ** 2)), 3),
        brier_by_chance=round(float(failed.var()), 3),
        calibration=_calibration(probabilities, failed),
        better_than_chance=low > 0.5,
        default_auc=round(area_under_curve(table @ start, failed), 3),
        uses_topics=bool(of_topics.size),
        students=len(failed),
    )
    return report, WeekModel(
        week,
        round(intercept, 4),
        dict(zip(FEATURES, of_features.round(4).tolist(), strict=True)),
        dict(zip((snapshot.keys[n] for n in used), (scale * of_topics).round(4).tolist(), strict=False)),
        saw_non_readers=int((~snapshot.came[kept]).sum()) >= _FEWEST_ABSENT,
    )


def area_under_curve(risks: Floats, failed: Bools) -> float:
    """Return the AUC. It is called for every fold, where scikit-learn's would cost more than the fit."""
    m, n = int(failed.sum()), int((~failed).sum())
    return float((rankdata(risks.round(9))[failed].sum() - m * (m + 1) / 2) / (m * n))


def interval(auc: float, failed: Bools, inflation: float) -> tuple[float, float]:
    """Return an AUC's 95% confidence interval (Hanley and McNeil 1982; Newcombe 2006)."""
    m, n, true = int(failed.sum()), int((~failed).sum()), np.linspace(0, 1, 1001)
    pairs = (1 - true) / (2 - true) + true / (1 + true)
    variance = inflation * true * (1 - true) * (1 + ((m + n) / 2 - 1) * pairs) / (m * n)
    inside = true[np.abs(auc - true) <= 1.96 * np.sqrt(variance) + 0.0005]
    return round(float(inside[0]), 3), round(float(inside[-1]), 3)


def _calibration(probabilities: Floats, failed: Bools) -> tuple[Bin, ...]:
    places = np.digitize(probabilities, _BINS)
    return tuple(
        Bin(int(own.sum()), round(float(probabilities[own].mean()), 3), round(float(failed[own].mean()), 3))
        for own in (places == place for place in np.unique(places))
    )
