"""Compares the reading of grade groups (López Zapata et al. 2023), corrected for multiple testing."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import stdtr

from lector.scoring.arrays import Bools, Floats, Ints, shares
from lector.scoring.preferences.grade_groups import Grading
from lector.scoring.progress import Progress, silent

TOTAL = -1
"""The column of total reading time."""

_SHUFFLES = 999
# The part of shuffles is an estimate. Doubling it keeps false findings below 5%, and not around it.
_MARGIN = 2
# Welch's p is above 0.05 wherever |t| is below this, so shuffles need not work those out.
_LEAST_T, _ITS_P = 1.96, 0.05
_CONSTANT = 1e-12


@dataclass(frozen=True, slots=True)
class WeekReading:
    """A week's reading in or out of class: learners x topics, with unassigned time as the last column."""

    week: int
    in_class: bool | None
    seconds: Floats

    def values(self, column: int) -> tuple[Floats, Bools]:
        """Return total seconds or a topic's share, and who has a value: without reading there is no share."""
        totals = self.seconds.sum(axis=1)
        if column == TOTAL:
            return totals, np.ones(len(totals), dtype=bool)
        return shares(self.seconds[:, [column]], totals)[:, 0], totals > 0


@dataclass(frozen=True, slots=True)
class Contrast:
    """Two groups to compare, each as a mask over the learners."""

    names: tuple[str, str]
    first: Bools
    second: Bools


@dataclass(frozen=True, slots=True)
class Difference:
    """The result of one test. `fdr` is Fisher's discriminant ratio, and `p` is from Welch's t-test."""

    period: WeekReading
    contrast: Contrast
    column: int
    fdr: float
    p: float
    p_adjusted: float


def contrasts_of(groups: Sequence[str], grading: Grading) -> list[Contrast]:
    """Pair each grade that was given with the next one, and the failing grades with the rest."""
    given, order = np.array(groups), sorted(set(groups), key=grading.rank)
    # A group of one cannot be tested, so its neighbours also meet each other.
    pairs = dict.fromkeys([*pairwise(order), *pairwise(group for group in order if groups.count(group) > 1)])
    found = [Contrast((a, b), given == a, given == b) for a, b in pairs]
    failing = [group for group in order if grading.fails(group)]
    if 0 < len(failing) < len(order):
        fails = np.isin(given, failing)
        found.append(Contrast(("/".join(failing), "rest"), fails, ~fails))
    return found


def compare(
    periods: Sequence[WeekReading], contrasts: Sequence[Contrast], progress: Progress = silent
) -> list[Difference]:
    """Test each contrast on each week and topic. Groups need two learners each, and one some spread.

    The correction covers the whole table. Shares are skewed and groups small, so Holm's alone finds too much:
    p is raised to the share of shuffled gradings whose best p is as small (Westfall and Young).
    """
    tests: list[tuple[WeekReading, Contrast, int, float, float]] = []
    best = np.full(_SHUFFLES, _ITS_P)
    for done, period in enumerate(periods):
        progress("Weeks", done, len(periods))
        totals = period.seconds.sum(axis=1)
        read = np.flatnonzero(period.seconds[:, :-1].any(axis=0))
        blocks = (
            ([TOTAL], totals[:, None] / (totals.max() or 1), np.ones(len(totals), dtype=bool)),
            (read.tolist(), shares(period.seconds[:, read], totals), totals > 0),
        )
        orders = _orders(len(totals))
        for contrast in contrasts:
            for columns, values, present in blocks:
                fdr, p = _tests(values, contrast.first[orders] & present, contrast.second[orders] & present)
                best = np.minimum(best, p[1:].min(axis=1, initial=1))
                made = zip(columns, fdr[0].tolist(), p[0].tolist(), strict=True)
                tests += [(period, contrast, *test) for test in made if test[1] >= 0]
    adjusted = _adjusted(np.array([test[-1] for test in tests]), best)
    return [Difference(*test, p) for test, p in zip(tests, adjusted.tolist(), strict=True)]


def _orders(learners: int) -> Ints:
    """Return the learners' true order, and then shuffles that are the same for every week."""
    orders = np.tile(np.arange(learners), (1 + _SHUFFLES, 1))
    orders[1:] = np.random.default_rng(0).permuted(orders[1:], axis=1)
    return orders


def _tests(values: Floats, first: Bools, second: Bools) -> tuple[Floats, Floats]:
    """Return Fisher's ratio and p as gradings x columns, with -1 and 1 where no test is possible."""
    (n1, m1, v1), (n2, m2, v2) = _moments(values, first), _moments(values, second)
    testable = (n1 > 1) & (n2 > 1) & (v1 + v2 > _CONSTANT)
    with np.errstate(divide="ignore", invalid="ignore"):
        e1, e2 = v1 / n1, v2 / n2
        t = np.abs(m1 - m2) / np.sqrt(e1 + e2)
        freedom = (e1 + e2) ** 2 / (e1**2 / (n1 - 1) + e2**2 / (n2 - 1))
        fdr = np.where(testable, (m1 - m2) ** 2 / (v1 + v2), -1)
    wanted = testable & ((t > _LEAST_T) | (np.arange(len(t)) == 0)[:, None])
    p = np.ones_like(t)
    p[wanted] = 2 * stdtr(freedom[wanted], -t[wanted])
    return fdr, p


def _moments(values: Floats, members: Bools) -> tuple[Floats, Floats, Floats]:
    chosen = members.astype(float)
    count = chosen.sum(axis=1, keepdims=True)
    mean = chosen @ values / count.clip(1)
    return count, mean, ((chosen @ values**2 - count * mean**2) / (count - 1).clip(1)).clip(0)


def _adjusted(p: Floats, shuffled_best: Floats) -> Floats:
    order, holm = np.argsort(p), np.empty_like(p)
    holm[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    as_small = np.searchsorted(np.sort(shuffled_best), p, side="right")
    return np.maximum(holm, _MARGIN * (1 + as_small) / (1 + _SHUFFLES)).clip(max=1)
