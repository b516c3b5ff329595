"""Cuts a deck that shows no sections where its subject changes.

Each possible run of frames has a score, and the cuts are those whose runs score most in all: a semi-Markov
conditional random field (Sarawagi and Cohen 2004).
"""

from collections.abc import Mapping

import numpy as np

from lector.scoring.arrays import Floats
from lector.scoring.units.frames import Frames
from lector.scoring.units.signals import run_signals

FITTED: Mapping[str, float] = {
    "words change": 0.67,
    "meaning changes": 0.61,
    "title goes on": -0.26,
    "on the agenda": 1.2,
    "end matter starts": 3.67,
    "inside end matter": -0.78,
    "after a summary": 2.49,
    "after the opening": 1.26,
    "long deck": -1.67,
    "cut": -2.94,
    "cohesion": 0.88,
    "length": -0.61,
    "one frame": -0.56,
}
"""Each signal's coefficient. `python -m tests.benchmarks.units fit` fits them anew."""
# The likeliest cuts are fewer than an author makes, since they leave out each one that is in doubt.
_IN_DOUBT = 0.8


def subject_starts(frames: Frames, vectors: Floats | None, coefficients: Mapping[str, float]) -> list[int]:
    """Return the first page of each run."""
    if len(frames) < 2:
        return list(frames.pages)
    signals = run_signals(frames, vectors)
    scores = np.sum([weight * signals[name] for name, weight in coefficients.items()], axis=0)
    scores[0, 0] = -np.inf  # The cover is no unit by itself.
    return [frames.pages[frame] for frame in _best_starts(scores.round(6) + _IN_DOUBT)]


def _best_starts(scores: Floats) -> list[int]:
    """Return the first frames of the runs with the highest total of `scores[first frame, length - 1]`."""
    count, longest = scores.shape
    totals, lengths = np.zeros(count + 1), [0] * count
    for first in reversed(range(count)):
        rest = totals[first + 1 : first + 1 + longest]
        options = scores[first, : len(rest)] + rest
        totals[first], lengths[first] = options.max(), int(options.argmax()) + 1
    starts = [0]
    while (following := starts[-1] + lengths[starts[-1]]) < count:
        starts.append(following)
    return starts
