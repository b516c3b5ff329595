"""Forecasts from counts alone. Each takes lectures x topics, and gives a score for each topic."""

import numpy as np

from lector.scoring.arrays import Floats


def recency(counts: Floats) -> Floats:
    """The number of the last lecture that has the topic; 0 if none has."""
    return np.asarray(((counts > 0) * np.arange(1.0, len(counts) + 1)[:, None]).max(axis=0))


def frequency(counts: Floats) -> Floats:
    """Mentions in all lectures."""
    return np.asarray(counts.sum(axis=0))


def decayed(counts: Floats, half_life_lectures: float = 1) -> Floats:
    """The log of each lecture's count, halved for every half-life since."""
    return np.asarray(0.5 ** (np.arange(len(counts))[::-1] / half_life_lectures) @ np.log1p(counts))
