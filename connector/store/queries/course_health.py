"""Reads the state of many courses at once. The number of queries does not grow with that of the courses."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, exists, func, select

from lector.connector.store.queries.unmatched import IS_UNMATCHED
from lector.connector.store.schema.courses import courses, decks, members, origins
from lector.connector.store.schema.events import learners, materials
from lector.connector.store.schema.people import launch_details, rosters
from lector.connector.store.schema.times import changes, readings, slide_times
from lector.connector.store.schema.uploads import followed_sources, launched_courses
from lector.scoring.calendar import from_us
from lector.scoring.reading.events import SECOND


@dataclass(frozen=True, slots=True)
class CourseRefresh:
    """A course and its last refresh. A source that never gave a course has the number 0."""

    number: int
    title: str
    ids: tuple[str, ...]
    """Everything by which statements may name it."""
    addresses: tuple[str, ...]
    """Its source, its own id, and the platforms' courses that launch it."""
    followed: bool
    refreshed: datetime | None
    error: str | None
    warnings: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class DeckState:
    title: str
    section: str
    withheld: str
    """A `WithheldCause`, "other", "conditional" for a date or group rule, or empty if it is open to all."""
    unreadable: str
    """Why it gives no text, or empty if it does."""


@dataclass(frozen=True, slots=True)
class Readership:
    """`readers` are among the `enrolled` students. Without a roster, everybody who has read counts."""

    readers: int
    enrolled: int | None
    from_platform: bool | None


def course_refreshes(db: Connection) -> list[CourseRefresh]:
    launched: dict[int, list[str]] = defaultdict(list)
    for course, address in db.execute(select(launched_courses.c.course, launched_courses.c.address)):
        launched[course].append(address)
    columns = select(origins, *courses.c["id", "iri", "title", "ids"], followed_sources.c.followed)
    same_course, same_source = courses.c.id == origins.c.course, followed_sources.c.origin == origins.c.origin
    built = columns.select_from(courses.outerjoin(origins, same_course))
    unbuilt = columns.select_from(origins.outerjoin(courses, same_course)).where(courses.c.id.is_(None))
    rows = (
        row for part in (built, unbuilt) for row in db.execute(part.outerjoin(followed_sources, same_source))
    )
    return [
        CourseRefresh(
            number=row.id or 0,
            title=row.title or row.origin,
            ids=(row.iri, *row.ids) if row.id else (row.origin,),
            addresses=tuple(filter(None, (row.origin, row.iri, *launched[row.id]))),
            followed=row.origin is not None and row.followed is not False,
            refreshed=from_us(row.seen_us) if row.seen_us else None,
            error=row.error,
            warnings=tuple(row.warnings or ()),
        )
        for row in rows
    ]


def deck_states(db: Connection) -> dict[int, list[DeckState]]:
    """Return each course's current decks, in order."""
    found: dict[int, list[DeckState]] = defaultdict(list)
    query = select(decks).where(decks.c.position.is_not(None)).order_by(decks.c.position)
    for row in db.execute(query):
        cause = (row.withheld_cause or "other") if row.withheld else "conditional" if row.availability else ""
        found[row.course].append(
            DeckState(row.title or row.name, row.section or "", cause, row.warning or "")
        )
    return found


def unmatched_by_course(db: Connection) -> dict[str, dict[str, float]]:
    """Return the seconds of unmatched reading, by the course that its statements name and by material."""
    named = (materials.c.course, materials.c.iri)
    query = select(*named, func.sum(readings.c.time_us)).join(
        materials, materials.c.id == readings.c.material
    )
    found: dict[str, dict[str, float]] = defaultdict(dict)
    for course, material, time_us in db.execute(query.where(IS_UNMATCHED).group_by(*named)):
        found[course][material] = int(time_us) / SECOND
    return found


def readerships(db: Connection, numbers: Collection[int]) -> dict[int, Readership]:
    read = _with_time(db, numbers)
    students: dict[int, set[int]] = defaultdict(set)
    canonical = func.coalesce(learners.c.canonical, learners.c.id)
    listed = select(members.c.course, canonical, members.c.teacher).where(members.c.course.in_(numbers))
    for course, learner, teacher in db.execute(listed.join(learners, learners.c.id == members.c.learner)):
        students[course].update(() if teacher else (learner,))
    # Names and Roles lists a non-editing teacher as a learner, so their launch has to tell.
    launched = launch_details.c
    teaching = select(launched.course, canonical).join(learners, learners.c.id == launched.learner)
    for course, learner in db.execute(
        teaching.where(launched.course.in_(numbers), launched.role != "student")
    ):
        students.get(course, set()).discard(learner)
    known = select(rosters.c.course, rosters.c.from_platform).where(rosters.c.course.in_(numbers))
    kinds = {row.course: row.from_platform for row in db.execute(known)}
    return {
        n: Readership(len(read[n] & students[n]), len(students[n]), kinds.get(n))
        if n in students or n in kinds
        else Readership(len(read[n]), None, None)
        for n in numbers
    }


def _with_time(db: Connection, numbers: Collection[int]) -> dict[int, set[int]]:
    """Find the learners who have slide time. `changes` is far smaller, but keeps days that fell to zero."""
    same_day = (slide_times.c[name] == changes.c[name] for name in ("course", "day", "learner"))
    query = select(changes.c.course, changes.c.learner).distinct()
    found: dict[int, set[int]] = defaultdict(set)
    for course, learner in db.execute(query.where(changes.c.course.in_(numbers), exists().where(*same_day))):
        found[course].add(learner)
    return found
