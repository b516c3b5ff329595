"""Records when Moodle last confirmed which decks of a course students may see, and who waits for that."""

from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from lector.adapters.materials.base import Confirmation
from lector.connector.store.prepared import PreparedQuery
from lector.connector.store.schema.courses import confirmations, origins

_STATE = PreparedQuery(
    select(confirmations.c.confirmed_us, confirmations.c.wanted_us).filter_by(course=bindparam("course"))
)


@dataclass(frozen=True, slots=True)
class ConfirmedCourse:
    confirmed_us: int
    wanted_us: int
    """When a visit to one of the course's pages last asked for confirmations."""


def confirmed_course(db: Connection, course: int) -> ConfirmedCourse | None:
    """Return None for a course whose source cannot hide decks."""
    row = _STATE.first(db, course=course)
    return ConfirmedCourse(*row) if row else None


def save_wanted(db: Connection, course: int, time_us: int) -> None:
    db.execute(update(confirmations).filter_by(course=course).values(wanted_us=time_us))


def due_courses(db: Connection, wanted_us: int, confirmed_us: int, tried_us: int) -> dict[int, str]:
    """Return the origins of the courses that were wanted since, but not confirmed or tried since."""
    query = select(origins.c.course, origins.c.origin).where(
        origins.c.course == confirmations.c.course,
        confirmations.c.wanted_us > wanted_us,
        confirmations.c.confirmed_us <= confirmed_us,
        confirmations.c.tried_us <= tried_us,
    )
    return {row.course: row.origin for row in db.execute(query.order_by(confirmations.c.confirmed_us))}


def claim(db: Connection, course: int, tried_us: int, now_us: int) -> bool:
    """Record a try, unless another worker has made one since `tried_us`."""
    untried = update(confirmations).filter_by(course=course).where(confirmations.c.tried_us <= tried_us)
    return bool(db.execute(untried.values(tried_us=now_us)).rowcount)


def save_confirmation(db: Connection, course: int, confirmation: Confirmation | None) -> bool:
    """Store a confirmation, or return False if a later one differs. Needs an exclusive transaction."""
    if confirmation is None:
        db.execute(delete(confirmations).filter_by(course=course))
        return True
    query = select(confirmations.c.confirmed_us, confirmations.c.digest).filter_by(course=course)
    if not (row := db.execute(query).first()):
        values = {"confirmed_us": confirmation.time_us, "digest": confirmation.digest}
        db.execute(insert(confirmations).values(course=course, wanted_us=0, tried_us=0, **values))
        return True
    if confirmation.time_us < row.confirmed_us and confirmation.digest != row.digest:
        return False
    values = {"confirmed_us": max(confirmation.time_us, row.confirmed_us), "digest": confirmation.digest}
    db.execute(update(confirmations).filter_by(course=course).values(values))
    return True


def save_repeated(db: Connection, repeated: dict[str, Confirmation]) -> None:
    """Advance the time of those confirmations, by origin, that say the same as the stored ones."""
    course = select(origins.c.course).where(origins.c.origin == bindparam("source")).scalar_subquery()
    same = update(confirmations).where(
        confirmations.c.course == course,
        confirmations.c.digest == bindparam("said"),
        confirmations.c.confirmed_us < bindparam("time"),
    )
    rows = [{"source": key, "said": one.digest, "time": one.time_us} for key, one in sorted(repeated.items())]
    if rows:
        db.execute(same.values(confirmed_us=bindparam("time")), rows)
