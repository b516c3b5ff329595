"""Fits CorrAv's threshold: the score above which an LDA topic is said to continue."""

from collections.abc import Sequence

import numpy as np

from lector.scoring.arrays import Floats
from lector.scoring.errors import LectorError

LabelledScores = tuple[Floats, Floats]
"""One course's scores, and for each 1 if it continued, else 0."""


def fit_threshold(courses: Sequence[LabelledScores]) -> float:
    """Return the cut with the least squared error over these courses, midway between two scores."""
    scores, continued = (np.concatenate(column) for column in zip(*courses, strict=True))
    levels = np.unique(scores)
    cuts = np.concatenate([[levels[0] - 1e-6], (levels[1:] + levels[:-1]) / 2, [levels[-1]]])
    return float(min(cuts, key=lambda cut: squared_error((scores, continued), cut)))


def squared_error(course: LabelledScores, threshold: float) -> float:
    """Return the mean squared error of saying that scores above the threshold continue."""
    scores, continued = course
    return float((((scores > threshold).astype(float) - continued) ** 2).mean())


def held_out_thresholds(courses: Sequence[LabelledScores]) -> list[float]:
    """Fit each course's threshold on all the others."""
    if len(courses) < 2:
        raise LectorError("Leaving one course out needs at least two courses.")
    return [fit_threshold([*courses[:n], *courses[n + 1 :]]) for n in range(len(courses))]
