"""The array types, and the arithmetic on them that several analyses share."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


def shares(seconds: Floats, totals: Floats) -> Floats:
    """Divide learners x topics by each learner's total, unassigned time included. No reading gives zeros."""
    return np.divide(seconds, totals[:, None], out=np.zeros_like(seconds), where=totals[:, None] > 0)


def standardised(values: Floats) -> Floats:
    """Turn each column into z-scores. A constant column gives zeros."""
    spread = values.std(axis=0)
    centred = values - values.mean(axis=0)
    return np.asarray(np.divide(centred, spread, out=np.zeros(values.shape), where=spread > 1e-9))
