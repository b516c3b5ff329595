"""Fits the coefficients of `scoring/units/cuts.py` by the likelihood of known sections."""

from itertools import pairwise

import numpy as np
from scipy.optimize import minimize

from lector.scoring.units.frames import frames_of
from lector.scoring.units.signals import MOST_FRAMES, run_signals


def fit(decks, without=()):
    """Return the most probable coefficients under a standard normal prior."""
    tables, observed = [], 0
    for one in decks:
        frames = frames_of(one.deck.slides)
        signals = run_signals(frames, one.vectors)
        names = [name for name in signals if name not in without]
        runs = list(pairwise(sorted({0, *map(frames.at, one.starts), len(frames)})))
        if all(end - first <= MOST_FRAMES for first, end in runs):
            tables.append(np.stack([signals[name] for name in names], axis=-1))
            observed += sum(tables[-1][first, end - first - 1] for first, end in runs)

    def loss(coefficients):
        value, gradient = coefficients @ (coefficients / 2 - observed), coefficients - observed
        for table in tables:
            total, chances = run_chances(table @ coefficients)
            value, gradient = value + total, gradient + np.tensordot(chances, table)
        return value, gradient

    found = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B", options={"ftol": 1e-7}).x
    return dict(zip(names, found.round(2).tolist(), strict=True))


def run_chances(scores):
    """Return the log of the summed weight of all ways to cut a deck, and each run's probability."""
    count, longest = scores.shape
    before, after = np.full((2, count + 1 + longest), -np.inf)
    before[0] = after[count] = 0
    for first in range(count):
        ends = slice(first + 1, first + 1 + longest)
        before[ends] = np.logaddexp(before[ends], before[first] + scores[first])
    for first in reversed(range(count)):
        after[first] = np.logaddexp.reduce(scores[first] + after[first + 1 : first + 1 + longest])
    first, length = np.ogrid[:count, 1 : longest + 1]
    return after[0], np.exp(before[first] + scores + after[first + length] - after[0])
