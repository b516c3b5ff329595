"""Decides which launched courses are sources of their own, and records which sources are still followed."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, select, update

from lector.connector.config.settings import Settings
from lector.connector.pipeline.refresh.lti_source import COURSE_PAGE, is_limited
from lector.connector.store.database import Store, now_us, upsert
from lector.connector.store.launched_courses import StoredLaunch, is_followed, stored_launches
from lector.connector.store.platforms import all_platforms
from lector.connector.store.schema.courses import origins
from lector.connector.store.schema.uploads import followed_sources, launched_courses, uploads
from lector.scoring.reading.events import DAY

# Even a course that has ended is scanned once a day.
_ABANDONED_US = 2 * DAY


def names_courses(settings: Settings) -> bool:
    materials = settings.materials
    return bool(materials.folders or materials.roots or materials.manifest or settings.moodle.url)


def has_other_settings(store: Store, settings: Settings) -> bool:
    """Say whether other settings filled the store: these name no course, yet no launch set up all of them."""
    set_up = select(launched_courses.c.address).filter_by(alone=True)
    dropped = select(followed_sources.c.origin).filter_by(followed=False)
    others = select(origins.c.origin).where(origins.c.origin.not_in(set_up), origins.c.origin.not_in(dropped))
    with store.read() as db:
        return db.scalar(others.limit(1)) is not None and not names_courses(settings)


def is_refreshed(db: Connection, course: int) -> bool:
    """Say whether the service refreshes a course. It does not if `lector process` stored the course."""
    origin = db.scalar(select(origins.c.origin).filter_by(course=course)) or ""
    set_up = select(launched_courses.c.address).filter_by(course=course, alone=True)
    return bool(is_followed(db, origin) or db.scalar(set_up.limit(1)))


def standing_alone(db: Connection, settings: Settings) -> list[StoredLaunch]:
    """Return the courses that a launch set up and nothing else lists, if they can still be launched."""
    platforms = {platform.number: platform for platform in all_platforms(db, settings)}
    return [
        one
        for one in stored_launches(db, launched_courses.c.alone)
        if one.platform in platforms and one.address.startswith(f"{platforms[one.platform].home_page}/")
        if not is_limited(settings, one.address)
    ]


def with_new_uploads(store: Store) -> set[str]:
    """Return the origins of the courses whose uploads changed in the last day."""
    new = select(uploads.c.address).where(uploads.c.modified_us > store.clock() - DAY)
    courses = select(launched_courses.c.course).where(launched_courses.c.address.in_(new))
    with store.read() as db:
        return set(db.scalars(select(origins.c.origin).where(origins.c.course.in_(courses))))


def hand_over(store: Store, addresses: Collection[str]) -> None:
    """Record that another source now lists these courses. When it fails, they must not lose its decks."""
    if addresses:
        with store.write() as db:
            db.execute(
                update(launched_courses).where(launched_courses.c.address.in_(addresses)).values(alone=False)
            )


def save_followed(store: Store, settings: Settings, listed: Mapping[str, bool], *, complete: bool) -> None:
    """Record whether each listed source exists. If the list is complete, the others' courses are closed."""
    with store.read() as db:
        if not _changes(db, settings, listed, complete):
            return
    with store.write(exclusive=True) as db:
        for origin, followed in _changes(db, settings, listed, complete).items():
            upsert(db, followed_sources, origin=origin, followed=followed)


def _changes(
    db: Connection, settings: Settings, listed: Mapping[str, bool], complete: bool
) -> dict[str, bool]:
    before = {row.origin: row.followed for row in db.execute(select(followed_sources))}
    # `lector process` stores no Moodle course, so those in a store from an older release were followed.
    known = {*before, *db.scalars(select(origins.c.origin).where(origins.c.origin.contains(COURSE_PAGE)))}
    if not names_courses(settings):
        # A worker with other settings may be following them.
        known &= set(
            db.scalars(select(origins.c.origin).where(origins.c.seen_us < now_us(db) - _ABANDONED_US))
        )
    known.update(one.address for one in stored_launches(db, launched_courses.c.alone))
    now = dict.fromkeys(known if complete else (), False)
    now |= {one.address: True for one in standing_alone(db, settings)} | dict(listed)
    return {origin: followed for origin, followed in now.items() if before.get(origin) != followed}
