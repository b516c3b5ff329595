"""A class's reading up to one day, and the features that a risk model takes from it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lector.scoring.arrays import Bools, Floats, shares, standardised

RECENT_DAYS = 7


@dataclass(frozen=True, slots=True)
class ClassSnapshot:
    """A class's reading up to and including one day. Every array has a row for each learner.

    `seconds` has a column for each topic, which `keys` name across offerings. `daily` is all seconds for each
    day, ending with that day. `visits` counts visits, and `slides` sums each day's distinct slides.
    """

    topics: tuple[str, ...]
    keys: tuple[str, ...]
    seconds: Floats
    daily: Floats
    visits: Floats
    slides: Floats

    @property
    def totals(self) -> Floats:
        return np.asarray(self.daily.sum(axis=1))

    @property
    def recent(self) -> Floats:
        return np.asarray(self.daily[:, -RECENT_DAYS:].sum(axis=1))

    def only(self, kept: Bools) -> Self:
        arrays = ("seconds", "daily", "visits", "slides")
        return replace(self, **{name: getattr(self, name)[kept] for name in arrays})


ACTIVITY = ("seconds", "recent_seconds", "days", "visits", "slides")
_LEAST_SHARE_OF_CLASS = 0.2
_Z_RANGE = (-3, 3)


@dataclass(frozen=True, slots=True)
class Features:
    """A model's inputs: learners x ACTIVITY, and learners x topics. An uninformative column is all zeros."""

    activity: Floats
    topics: Floats


def features(snapshot: ClassSnapshot) -> Features:
    """Compute the features, standardised within the class so that offerings can be compared."""
    totals = snapshot.totals
    days = (snapshot.daily > 0).sum(axis=1)
    counts = np.column_stack([totals, snapshot.recent, days, snapshot.visits, snapshot.slides])
    # A learner who has not read has no topic shares and stays at the mean; the counts show the absence.
    topics, has_read = np.zeros_like(snapshot.seconds), totals > 0
    if has_read.any():
        seconds = snapshot.seconds[has_read]
        common = (seconds > 0).mean(axis=0) >= _LEAST_SHARE_OF_CLASS
        topics[has_read] = standardised(np.sqrt(shares(seconds, totals[has_read]))).clip(*_Z_RANGE) * common
    return Features(standardised(np.sqrt(counts)).clip(*_Z_RANGE), topics)
