"""What is known of a class on one day."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lector.scoring.preferences.topic_shares import Bools, Floats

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
