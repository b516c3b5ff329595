"""The features that a risk model takes from a class snapshot.

Each is measured against the class, so that courses can be compared, and is zero for all where its source is
absent.
"""

from dataclasses import dataclass

import numpy as np

from lector.scoring.arrays import Bools, Floats, shares, standardised
from lector.scoring.risk.coursework import Coursework
from lector.scoring.risk.snapshot import ClassSnapshot

OF_ACTIVITY = ("amount", "days", "weeks")
FEATURES = (*OF_ACTIVITY, "missing", "late", "marks")

_AMOUNT_HALF_LIFE, _DAYS_HALF_LIFE = 14, 7
_PRESENT_DAYS = 21
_LEAST_SPREAD, _LEAST_MARK_SPREAD = 0.1, 0.05
_MOST_DELAY_DAYS = 7
# More tasks than this tell no more, so that a course with daily exercises does not get extreme odds.
_MOST_TASKS = 6
_LEAST_SHARE_OF_CLASS = 0.2


@dataclass(frozen=True, slots=True)
class Features:
    """A model's inputs: learners x `names`, and learners x topics. An uninformative column is all zeros."""

    names: tuple[str, ...]
    activity: Floats
    topics: Floats


def features(snapshot: ClassSnapshot) -> Features:
    return Features(FEATURES, activity_features(snapshot), topic_shares(snapshot))


def activity_features(snapshot: ClassSnapshot) -> Floats:
    """Return learners x FEATURES."""
    # The yardstick is those who still come, so it matters little whether a roster lists those who have left.
    present = snapshot.active_within(_PRESENT_DAYS)
    if 4 * present.sum() < len(present):
        present = np.ones_like(present)
    work = snapshot.work
    columns = (*_of_activity(snapshot.activity, present), _missing(work, present), _late(work), _marks(work))
    return np.column_stack(columns)


def topic_shares(snapshot: ClassSnapshot) -> Floats:
    """Standardise the shares of the topics that a fifth have read. Who has not read stays at the mean."""
    totals = snapshot.totals
    topics, has_read = np.zeros_like(snapshot.seconds), totals > 0
    if has_read.any():
        seconds = snapshot.seconds[has_read]
        common = (seconds > 0).mean(axis=0) >= _LEAST_SHARE_OF_CLASS
        topics[has_read] = standardised(np.sqrt(shares(seconds, totals[has_read]))).clip(-3, 3) * common
    return topics


def _of_activity(activity: Floats, present: Bools) -> list[Floats]:
    """Standardise the amount and the active days, both fading with age, and the share of active weeks."""
    newest_first = activity[:, ::-1]
    age, active = np.arange(activity.shape[1]), newest_first > 0
    weeks = np.logical_or.reduceat(active, age[::7], axis=1)
    # A week in which most stayed away, such as a holiday, counts for less.
    turnout = weeks[present].mean(axis=0)
    columns = (
        np.log1p(newest_first @ 0.5 ** (age / _AMOUNT_HALF_LIFE)),
        np.sqrt(active @ 0.5 ** (age / _DAYS_HALF_LIFE)),
        weeks @ turnout / max(turnout.sum(), 1),
    )
    return [
        ((one - one[present].mean()) / max(one[present].std(), _LEAST_SPREAD)).clip(-4, 4) for one in columns
    ]


def _missing(work: Coursework, present: Bools) -> Floats:
    """Weigh the tasks that were not handed in, each by how unusual that is."""
    share = np.maximum(work.done[present].mean(axis=0), 0.5 * work.expected)
    surprise = -np.log(1 - 0.98 * share)
    missing = np.sqrt(~work.done @ surprise / max(share.sum() / _MOST_TASKS, 1))
    return np.asarray(missing - missing[present].mean())


def _late(work: Coursework) -> Floats:
    return mean_of_known(work.delays.clip(-_MOST_DELAY_DAYS, _MOST_DELAY_DAYS)) / _MOST_DELAY_DAYS


def _marks(work: Coursework) -> Floats:
    """Average the marks, each standardised within its task. The more there are, the more they count."""
    marks = work.comparable_marks
    spread = np.maximum(np.nanstd(marks, axis=0), _LEAST_MARK_SPREAD)
    mean = mean_of_known(((marks - np.nanmean(marks, axis=0)) / spread).clip(-3, 3))
    return np.asarray(mean * np.sqrt((~np.isnan(marks)).sum(axis=1).clip(max=_MOST_TASKS)))


def mean_of_known(table: Floats) -> Floats:
    """Average each row's numbers, leaving out NaN. A row without any gives zero."""
    return np.asarray(np.nansum(table, axis=1) / (~np.isnan(table)).sum(axis=1).clip(min=1))
