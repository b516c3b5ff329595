"""Decides which sites may show our pages in a frame.

Schools may share an issuer and still have a domain each, so a course's sites are learned from its launches.
"""

from sqlalchemy import Connection, select

from lector.adapters.lti.claims import Launch
from lector.adapters.lti.platform import Platform
from lector.connector.store.database import Store, insert_if_absent
from lector.connector.store.schema.platforms import frame_origins

_ORIGINS = select(frame_origins.c.origin).distinct()


def remember_origin(db: Connection, course: int, launch: Launch) -> None:
    insert_if_absent(db, frame_origins, course=course, origin=launch.origin, platform=launch.course.platform)


def origins_of_course(store: Store, course: int) -> set[str]:
    with store.read() as db:
        return set(db.scalars(_ORIGINS.filter_by(course=course)))


def origins_of_platform(store: Store, platform: Platform) -> set[str]:
    """Return the sites that may frame a page of a launch whose course is not known yet."""
    with store.read() as db:
        return {platform.origin, *db.scalars(_ORIGINS.filter_by(platform=platform.number))}
