"""Computes the class medians that a single student is compared with."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection

from lector.connector.analytics.class_times import Sums, class_median, class_times
from lector.connector.analytics.review import Reviewer
from lector.connector.analytics.scope import Scope, shared
from lector.scoring.calendar import from_us
from lector.scoring.review.advice import SMALLEST_CLASS


@dataclass(frozen=True, slots=True)
class ClassMedians:
    """The median seconds of all of a scope's students, in all and by the numbers of decks and units."""

    total: float
    decks: dict[int, float]
    units: dict[int, float]
    learners_read: int
    made: datetime

    @property
    def for_students(self) -> bool:
        """Say whether so many have read that a median tells nothing about single classmates."""
        return self.learners_read >= SMALLEST_CLASS


@shared
def class_medians(db: Connection, scope: Scope) -> ClassMedians:
    times = class_times(db, scope)
    totals, made = times.decks.total(), from_us(scope.figures.made_us)
    by_part = _medians(times.decks), _medians(times.units)
    return ClassMedians(float(class_median(totals)), *by_part, int((totals > 0).sum()), made)


def reviewer_of(db: Connection, scope: Scope) -> Reviewer:
    """Return the adviser for the class, or for a teacher's own groups, whatever the week and the group."""
    return scope.figures.get((Reviewer, scope.own), lambda: Reviewer(db, scope.course, own=scope.own))


def _medians(sums: Sums[int]) -> dict[int, float]:
    return dict(zip(sums.rows, class_median(sums.of(sums.rows)).tolist(), strict=True))
