"""Relative reading time: the part of a learner's reading that each topic got."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]


def shares(seconds: Floats, totals: Floats) -> Floats:
    """Learners x topics. Totals include unassigned time; a learner who read nothing gets zeros."""
    return np.divide(seconds, totals[:, None], out=np.zeros_like(seconds), where=totals[:, None] > 0)
