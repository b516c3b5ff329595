"""Reading that an earlier release counted in one course although its statements name another."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import starmap

from sqlalchemy import ColumnElement, Connection, func, select

from lector.connector.store import surrogate_ids
from lector.connector.store.course_cache import CourseCache
from lector.connector.store.queries.courses import all_courses
from lector.connector.store.rows import LearnerDay, Row
from lector.connector.store.schema.events import loose_matches
from lector.connector.store.schema.times import readings
from lector.connector.store.shared_state import SharedCounter, counter
from lector.scoring.reading.events import SECOND, Material
from lector.scoring.reading.matching import is_other_course


class LooseMatch(Row, frozen=True):
    material: int
    course: int


@dataclass(frozen=True, slots=True)
class MisplacedReading:
    """One material's reading in the course `counted_in`, on days that can still change."""

    material: str
    course: str
    counted_in: str
    seconds: float
    learners: int


def misplaced_matches(db: Connection) -> dict[LooseMatch, Material]:
    """Return the materials that were matched by name in a course where they no longer may be."""
    loose = list(starmap(LooseMatch, db.execute(select(loose_matches))))
    if not loose:
        return {}
    materials = surrogate_ids.materials_by_number(db, {match.material for match in loose})
    ids = {course.number: (course.id, *course.ids) for course in all_courses(db)}
    index = CourseCache().using(db).index
    return {
        match: material
        for match in loose
        if is_other_course((material := materials[match.material]).course, ids[match.course])
        and all(deck.course.number != match.course for deck in index.candidates(material)[0])
    }


def misplaced_reading(db: Connection) -> list[MisplacedReading]:
    """Return the misplaced reading of each material, the longest first."""
    names = {course.number: course.id for course in all_courses(db)}
    sums = select(func.sum(readings.c.time_us), func.count(readings.c.learner.distinct()))
    found = []
    for match, material in misplaced_matches(db).items():
        time_us, learners = db.execute(sums.where(_can_change(db, match))).one()
        if learners:
            amount = (int(time_us) / SECOND, learners)
            found.append(MisplacedReading(material.id, material.course, names[match.course], *amount))
    return sorted(found, key=lambda one: (-one.seconds, one.material))


def misplaced_days(db: Connection, matches: Iterable[LooseMatch]) -> set[LearnerDay]:
    days = select(readings.c.learner, readings.c.utc_day)
    return {LearnerDay(*row) for match in matches for row in db.execute(days.where(_can_change(db, match)))}


def _can_change(db: Connection, match: LooseMatch) -> ColumnElement[bool]:
    theirs = (readings.c.material == match.material) & (readings.c.course == match.course)
    return theirs & (readings.c.utc_day >= counter(db, SharedCounter.RETENTION_WATERMARK))
