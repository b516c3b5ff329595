"""Turns a verified LTI launch into access to a course."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete

from lector.adapters.lti.claims import Launch, LaunchRefused
from lector.adapters.lti.oidc import LOGIN_LASTS_S
from lector.connector.access.errors import AccessDenied
from lector.connector.access.sessions import start_from_launch
from lector.connector.access.sign_ins import NewSession
from lector.connector.config.settings import Settings
from lector.connector.store.database import Store, insert_if_absent, now_us
from lector.connector.store.queries.courses import all_courses
from lector.connector.store.schema.access import launches
from lector.connector.store.schema.courses import courses
from lector.scoring.reading.events import SECOND

_COURSE_PAGE = "/course/view.php?id="


def grant(store: Store, settings: Settings, launch: Launch, browsers: Sequence[str]) -> NewSession:
    """Start the session of a launch. Raises LaunchRefused if any process has accepted it before."""
    with store.read() as db:
        course = _course(db, settings.lti.issuer, launch.course.context)
    with store.write() as db:
        _use_nonce(db, launch.nonce)
    return start_from_launch(store, settings, launch, course, browsers)


def _use_nonce(db: Connection, nonce: str) -> None:
    db.execute(delete(launches).where(launches.c.expires_us < now_us(db)))
    # Twice its life, since the clocks of our machines may differ.
    expires_us = now_us(db) + 2 * LOGIN_LASTS_S * SECOND
    if not insert_if_absent(db, launches, nonce=nonce, expires_us=expires_us):
        raise LaunchRefused("this launch was used before")


def _course(db: Connection, issuer: str, context: str) -> int:
    """Find the course by ids that the administrator controls, never by a name that a teacher can change."""
    address = f"{issuer}{_COURSE_PAGE}{context}"
    found = all_courses(db, courses.c.iri == address) or [
        course
        for course in all_courses(db)
        if _COURSE_PAGE not in course.id and not {address, context}.isdisjoint((course.id, *course.ids))
    ]
    if len(found) != 1:
        problem = "several courses have" if found else "no course has"
        raise AccessDenied("unknown_course", f"{problem} the id {address[:300]}")
    return found[0].number
