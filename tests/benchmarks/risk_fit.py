"""Fits the default risk model on real students, and measures it on courses that it has not seen.

It exits 1 if a target is missed or the shipped coefficients are not these. `--write` replaces them.
"""

import sys
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
from threadpoolctl import threadpool_limits

from lector.scoring.risk.features import FEATURES, features
from lector.scoring.risk.model import DefaultModel, default_model, predict, probability
from lector.scoring.risk.regression import fit
from lector.scoring.risk.training import area_under_curve, still_there, train_week
from tests.benchmarks.oulad import SOURCES, WEEKS, calibration_error, offerings, pairs

SHIPPED = Path(__file__).parents[2] / "scoring/risk/default_model.json"
CREDIT = (
    "Learnt from the Open University Learning Analytics Dataset (Kuzilek, Hlosta and Zdrahal 2017, "
    "Scientific Data 4:170171), which is licensed under CC BY 4.0."
)
ABSENT = [(), ("reading",), ("marks",), ("hand-ins", "marks"), ("actions",), ("actions", "hand-ins", "marks")]
SMALL_CLASS, DRAWS = 100, 3


@cache
def tables():
    """The features and the outcomes of those still enrolled, by course, for each offering and week."""
    return [
        (one.course, features(one.snapshot(week).only(kept)).activity, one.failed[kept])
        for one in offerings()
        for week in WEEKS
        for kept in [one.enrolled(week)]
    ]


@cache
def fitted(without=None):
    """One set of coefficients for all weeks, learnt on every course but one. Each class has its intercept."""
    own = [(table, failed) for course, table, failed in tables() if course != without]
    classes = np.repeat(np.eye(len(own)), [len(failed) for _, failed in own], axis=0)
    design = np.hstack([np.vstack([table for table, _ in own]), classes])
    weak = np.ones(design.shape[1])
    weights = fit(design, np.concatenate([failed for _, failed in own]), 0 * weak, weak)
    return DefaultModel(CREDIT, dict(zip(FEATURES, weights.round(3).tolist(), strict=False)))


def left_out(offering, week, sources=SOURCES):
    kept = offering.enrolled(week)
    seen = features(offering.snapshot(week, sources).only(kept))
    return area_under_curve(seen.activity @ fitted(offering.course).weights, offering.failed[kept])


def small_classes(earlier, later, week):
    """Yield the AUC, its gain over the default model and the calibration error, for random small classes."""
    default, past, kept = fitted(later.course), earlier.snapshot(week), later.enrolled(week)
    seen, failed = features(later.snapshot(week).only(kept)), later.failed[kept]
    by_default = area_under_curve(seen.activity @ default.weights, failed)
    withdrew = (earlier.students.final_result == "Withdrawn").to_numpy()
    for seed in range(DRAWS):
        drawn = np.random.default_rng(seed).permutation(len(withdrew)) < SMALL_CLASS
        small = past.only(drawn)
        _, model = train_week(
            week, small, still_there(small, withdrew[drawn]), earlier.failed[drawn], default
        )
        odds = predict(model, (), seen).odds
        auc = area_under_curve(odds, failed)
        yield auc, auc - by_default, calibration_error(probability(odds), failed)


def show(name, figures):
    print(f"| {name} | " + " | ".join(f"{one:.3f}" for one in figures) + " |", flush=True)
    return figures


def main():
    if "--write" in sys.argv:
        SHIPPED.write_bytes(msgspec.json.format(msgspec.json.encode(fitted())) + b"\n")
    print(fitted().coefficients, f"\nMeans of {len(pairs())} offerings, at weeks {WEEKS}")
    aucs = [
        show(
            f"AUC with the course left out, without {', '.join(absent) or 'nothing'}",
            [np.mean([left_out(one, week, SOURCES - {*absent}) for _, one in pairs()]) for week in WEEKS],
        )
        for absent in ABSENT
    ]
    small = np.array([[run for pair in pairs() for run in small_classes(*pair, week)] for week in WEEKS])
    show(f"Learnt on {SMALL_CLASS} students, AUC", small[..., 0].mean(axis=1))
    worst = show("Its gain over the default model, at worst", small[..., 1].min(axis=1))
    error = show("Its calibration error", small[..., 2].mean(axis=1))
    shipped = default_model().coefficients
    current = all(abs(shipped[name] - value) < 0.005 for name, value in fitted().coefficients.items())
    return current and aucs[0][1] >= 0.78 and worst.min() >= -0.01 and error.max() < 0.09


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(0 if main() else 1)
