"""Remembers what launches said of their courses, and which course sources are still followed."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, Connection, select, true, update

from lector.adapters.lti.claims import LaunchedCourse
from lector.connector.store.database import now_us
from lector.connector.store.schema.courses import courses, origins
from lector.connector.store.schema.uploads import followed_sources, launched_courses
from lector.connector.store.shared_state import SharedCounter, advance


@dataclass(frozen=True, slots=True)
class StoredLaunch:
    """A platform's course as its last launch described it. The fields are those of `launched_courses`."""

    address: str
    course: int
    platform: int
    title: str
    start_us: int | None
    end_us: int | None
    roster_url: str
    ancestors: list[str]
    alone: bool
    inherited: bool
    roster_asked_us: int | None


def stored_launches(db: Connection, where: ColumnElement[bool] = true()) -> list[StoredLaunch]:
    query = select(launched_courses).where(where).order_by(launched_courses.c.address)
    return [StoredLaunch(**row) for row in db.execute(query).mappings()]


def launch_at(db: Connection, address: str) -> StoredLaunch | None:
    return next(iter(stored_launches(db, launched_courses.c.address == address)), None)


def launches_of(db: Connection, course: int) -> list[StoredLaunch]:
    """Return the platforms' courses that launch this course. A folder may serve several."""
    return stored_launches(db, launched_courses.c.course == course)


def course_at(db: Connection, address: str) -> int | None:
    """Return the number of the course that a platform's course has, whether or not it was ever launched."""
    launched = select(launched_courses.c.course).filter_by(address=address)
    return (
        db.scalars(launched).first() or db.scalars(select(origins.c.course).filter_by(origin=address)).first()
    )


def ancestry(db: Connection, course: LaunchedCourse) -> list[str]:
    """Return the addresses that a course was copied from, the nearest first.

    Moodle forgets what came before a deleted course, so the ancestry of earlier launches is added.
    """
    line = (course.id, *course.copied_from)
    known = {one.address: one.ancestors for one in stored_launches(db, launched_courses.c.address.in_(line))}
    remembered = (ancestor for address in line for ancestor in known.get(address, ()))
    return [address for address in dict.fromkeys((*course.copied_from, *remembered)) if address != course.id]


def ancestor_ids(db: Connection, course: int) -> list[str]:
    """Return the ids of the stored courses that this one was copied from, the nearest first."""
    numbers = (course_at(db, address) for one in launches_of(db, course) for address in one.ancestors)
    query = select(courses.c.iri)
    return [db.execute(query.filter_by(id=n)).scalar_one() for n in numbers if n and n != course]


def is_followed(db: Connection, origin: str) -> bool | None:
    """Say whether the service still lists a course source, or return None if it never did."""
    return db.scalars(select(followed_sources.c.followed).filter_by(origin=origin)).first()


def ask_for_scan(db: Connection, course: int) -> None:
    """Have a course's source scanned within seconds, even if the course has ended."""
    db.execute(update(origins).filter_by(course=course).values(fingerprint=None))
    advance(db, SharedCounter.MATERIALS_CHANGED)


def ask_for_roster(db: Connection, course: int) -> None:
    """Have Names and Roles, or the token's Moodle, asked about a course at once, whatever is cached."""
    db.execute(update(launched_courses).filter_by(course=course).values(roster_asked_us=now_us(db)))
    ask_for_scan(db, course)
