"""What is known of a class up to one day: its reading, its other activity and its tasks."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lector.scoring.arrays import Bools, Floats
from lector.scoring.risk.coursework import Coursework

RECENT_DAYS = 7
_SECONDS_AS_AN_ACTION = 60


@dataclass(frozen=True, slots=True)
class ClassSnapshot:
    """A class up to and including one day. Every array but `taught` has a row for each learner.

    `seconds` has a column for each topic, which `keys` name across offerings. `taught` flags those
    that the course still has. `daily` is all seconds of reading for each day, ending with that day, and
    `actions` counts the other actions of the same days. `visits` counts visits, and `slides` sums each day's
    distinct slides.
    """

    topics: tuple[str, ...]
    keys: tuple[str, ...]
    taught: Bools
    seconds: Floats
    daily: Floats
    visits: Floats
    slides: Floats
    actions: Floats
    work: Coursework

    @property
    def totals(self) -> Floats:
        return np.asarray(self.daily.sum(axis=1))

    @property
    def recent(self) -> Floats:
        return np.asarray(self.daily[:, -RECENT_DAYS:].sum(axis=1))

    @property
    def activity(self) -> Floats:
        """Return each day's reading and actions as one amount, in which a minute of reading is one action."""
        return self.actions + self.daily / _SECONDS_AS_AN_ACTION

    @property
    def came(self) -> Bools:
        """Flag the learners who have read, acted or handed in at all."""
        return np.asarray(self.daily.any(axis=1) | self.actions.any(axis=1) | self.work.done.any(axis=1))

    @property
    def beyond_reading(self) -> bool:
        """Check whether more than reading is known of most of the class."""
        known = self.actions.any(axis=1) | self.work.done.any(axis=1)
        return 2 * int(known.sum()) > len(self.actions)

    def active_within(self, days: int) -> Bools:
        return np.asarray(self.daily[:, -days:].any(axis=1) | self.actions[:, -days:].any(axis=1))

    def only(self, kept: Bools) -> Self:
        arrays = ("seconds", "daily", "visits", "slides", "actions")
        return replace(
            self, work=self.work.only(kept), **{name: getattr(self, name)[kept] for name in arrays}
        )
