"""Takes reading out of a course in which an earlier release counted it against its statements' word."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection

from lector.connector.config.settings import StatementSettings
from lector.connector.pipeline.derive.claims import Claim
from lector.connector.pipeline.derive.stage import preview_totals
from lector.connector.pipeline.statements.changes import count_statements
from lector.connector.store import bulk
from lector.connector.store.course_cache import CourseCache
from lector.connector.store.database import Store
from lector.connector.store.dirty_days import mark_dirty
from lector.connector.store.identities import identifiers
from lector.connector.store.queries.courses import all_courses
from lector.connector.store.queries.misplaced import (
    LooseMatch,
    MisplacedReading,
    misplaced_days,
    misplaced_matches,
    misplaced_reading,
)
from lector.connector.store.schema.events import loose_matches


@dataclass(frozen=True, slots=True)
class RematchPreview:
    reading: list[MisplacedReading]
    learners: int
    voids: int


def preview(db: Connection, settings: StatementSettings) -> RematchPreview:
    """Work out what `rematch` would change, and write nothing."""
    claims: dict[int, Claim] = {}
    for day in misplaced_days(db, misplaced_matches(db)):
        claims.setdefault(day.learner, Claim(day.learner)).days.add(day.utc_day)
    for number, learner in identifiers(db, claims).items():
        claims[learner].identifiers.append(number)
    cache = CourseCache().using(db)
    totals = (preview_totals(db, cache, [work]) for work in claims.values())
    voids = sum(count_statements(db, cache, *one, settings).voids for one in totals)
    return RematchPreview(misplaced_reading(db), len(claims), voids)


def rematch(store: Store) -> None:
    """Mark all misplaced reading as dirty."""
    with store.write(exclusive=True) as db:
        _mark(db, misplaced_matches(db))


def rematch_followed(store: Store) -> None:
    """Mark as dirty the misplaced reading whose own course is in the store, which leaves no doubt."""
    with store.read() as db:
        if not (misplaced := misplaced_matches(db)):
            return
        followed = {name for course in all_courses(db) for name in (course.id, *course.ids)}
    if matches := [match for match, material in misplaced.items() if material.course in followed]:
        with store.write(exclusive=True) as db:
            _mark(db, matches)


def _mark(db: Connection, matches: Collection[LooseMatch]) -> None:
    mark_dirty(db, misplaced_days(db, matches))
    bulk.delete(db, loose_matches, matches)
