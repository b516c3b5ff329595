"""What is known of a class on one day."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lector.scoring.arrays import Bools, Floats, shares, standardised

RECENT_DAYS = 7


@dataclass(frozen=True, slots=True)
class ClassSnapshot:
    """All reading up to and including that day. Every array has a row for each learner.

    `seconds` has a column for each topic, which `keys` name across offerings. `daily` is all seconds for
    each day, ending with that day. `visits` counts stays on a slide, and `slides` the slides of each day.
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
_FEWEST_READERS = 0.2
_FURTHEST = 3


@dataclass(frozen=True, slots=True)
class Features:
    """Learners x ACTIVITY, and learners x topics. A column that tells nothing is all zeros."""

    activity: Floats
    topics: Floats


def features(standing: ClassSnapshot) -> Features:
    totals = standing.totals
    days = (standing.daily > 0).sum(axis=1)
    counts = np.column_stack([totals, standing.recent, days, standing.visits, standing.slides])
    # Who has not read has no preferences, and stays at the mean; the counts tell of them.
    topics, readers = np.zeros_like(standing.seconds), totals > 0
    if readers.any():
        seconds = standing.seconds[readers]
        common = (seconds > 0).mean(axis=0) >= _FEWEST_READERS
        topics[readers] = _z_scores(np.sqrt(shares(seconds, totals[readers]))) * common
    return Features(_z_scores(np.sqrt(counts)), topics)


def _z_scores(values: Floats) -> Floats:
    return standardised(values).clip(-_FURTHEST, _FURTHEST)
