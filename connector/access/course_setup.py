"""Finds the course of a launch, sets it up if it is new, and keeps it in step with later launches."""

from dataclasses import asdict, replace

from sqlalchemy import Connection, delete, insert, select

from lector.adapters.lti.claims import Launch, LaunchedCourse
from lector.adapters.materials.overrides import SiteOverrides, SourceWithOverrides
from lector.connector.access.deck_links import is_valid_in, link_secret
from lector.connector.access.errors import AccessDenied
from lector.connector.config.settings import Settings
from lector.connector.pipeline.refresh.course_rows import save_course
from lector.connector.pipeline.refresh.lti_source import (
    COURSE_PAGE,
    is_limited,
    launched_source,
    token_course,
)
from lector.connector.pipeline.refresh.model_process import ModelConfig
from lector.connector.pipeline.refresh.scans import save_teacher_choices
from lector.connector.pipeline.refresh.version_plan import DraftVersion, PlannedVersion
from lector.connector.pipeline.refresh.versions import save_version
from lector.connector.store.database import Store, upsert
from lector.connector.store.launched_courses import (
    StoredLaunch,
    ancestry,
    ask_for_scan,
    course_at,
    is_followed,
    launch_at,
)
from lector.connector.store.queries.courses import all_courses
from lector.connector.store.schema.courses import courses, origins
from lector.connector.store.schema.uploads import followed_sources, launched_courses
from lector.connector.store.shared_state import SharedCounter, advance
from lector.connector.store.uploads import copy_uploads
from lector.scoring.topic_choices import TopicChoices


def course_for(store: Store, settings: Settings, launch: Launch) -> int:
    """Return the number of a launch's course, which is set up if need be. Raises AccessDenied."""
    course = launch.course
    # This also makes the key, so that a backup from before the first link has it.
    secret = link_secret(store)
    with store.read() as db:
        number = _followed_course(db, course)
        if number and _described(db, course, number) == launch_at(db, course.id):
            return number
        may_set_up = launch.teacher or is_valid_in(secret, launch.deck_link, ancestry(db, course))
        refusal = None if number else _refusal(db, settings, course, may_set_up)
    if refusal:
        if may_set_up and token_course(settings, course.id):
            with store.write() as db:  # Moodle may list it by now.
                advance(db, SharedCounter.MATERIALS_CHANGED)
        raise refusal
    with store.write(exclusive=True) as db:
        launched = _described(db, course, _followed_course(db, course))
        if not launched.course:
            launched = replace(launched, course=_set_up(db, settings, launched), alone=True)
        if not (before := launch_at(db, course.id)):
            # The token may have listed a copy while Moodle was still restoring it.
            launched = replace(launched, roster_asked_us=store.clock())
        if launched.inherited and not (before and before.inherited):
            _inherit(db, launched)
        upsert(db, launched_courses, **asdict(launched))
        ask_for_scan(db, launched.course)
    return launched.course


def _followed_course(db: Connection, course: LaunchedCourse) -> int:
    """Find the course by ids that the administrator controls, never by a name that a teacher can change."""
    dropped = select(origins.c.course).join(followed_sources, followed_sources.c.origin == origins.c.origin)
    followed = courses.c.id.not_in(dropped.where(~followed_sources.c.followed, origins.c.course.is_not(None)))
    # Only one platform's bare ids can be told apart.
    names = {course.id} if course.platform else {course.id, course.context}
    listed_there = courses.c.id.in_(select(origins.c.course).filter_by(origin=course.id))
    own = all_courses(db, followed & listed_there) or all_courses(db, followed & (courses.c.iri == course.id))
    if own and not ((launched := launch_at(db, course.id)) and launched.alone):
        return own[0].number
    # A folder that lists it comes before a course that only a launch set up.
    found = [
        one
        for one in all_courses(db, followed & ~listed_there)
        if COURSE_PAGE not in one.id and not names.isdisjoint((one.id, *one.ids))
    ] or own
    if len(found) > 1:
        raise AccessDenied("unknown_course", f"several courses have the id {course.id[:300]}")
    return found[0].number if found else 0


def _refusal(
    db: Connection, settings: Settings, course: LaunchedCourse, may_set_up: bool
) -> AccessDenied | None:
    """Return why a course that is not in the store, or no longer followed, cannot be set up."""
    address, followed = course.id[:300], is_followed(db, course.id)
    in_moodle = token_course(settings, course.id)
    if followed is False and in_moodle:
        return AccessDenied("not_followed", f"the token does not list {address}")
    if not (followed or in_moodle in {str(number) for number in settings.moodle.courses}):
        if is_limited(settings, course.id):
            return AccessDenied("not_followed", f"moodle.courses and moodle.categories leave out {address}")
        if not settings.lti.set_up_courses:
            return AccessDenied("not_followed", f"lti.set_up_courses is off; no course has the id {address}")
    return None if may_set_up else AccessDenied("teacher_first")


def _described(db: Connection, course: LaunchedCourse, number: int) -> StoredLaunch:
    """Return what is to be stored after this launch. What it leaves out stays as it was."""
    before = launch_at(db, course.id) or StoredLaunch(
        course.id, 0, 0, "", None, None, "", [], False, False, None
    )
    ancestors = ancestry(db, course)
    dated = course if course.start_us or course.end_us else before
    return replace(
        before,
        course=number,
        platform=course.platform,
        title=(course.title or before.title or course.label).replace("\0", ""),
        start_us=dated.start_us,
        end_us=dated.end_us,
        roster_url=course.roster_url or before.roster_url,
        ancestors=ancestors,
        alone=before.alone and db.scalar(select(origins.c.course).filter_by(origin=course.id)) == number,
        inherited=before.inherited or any(course_at(db, address) for address in ancestors),
    )


def _set_up(db: Connection, settings: Settings, launched: StoredLaunch) -> int:
    """Store a course with an empty first version, or follow again the one that had this id."""
    source = launched_source(launched, settings.time_zone)
    listed = SourceWithOverrides(source, SiteOverrides(settings.materials)).listing().course
    if not (number := db.scalar(select(courses.c.id).filter_by(iri=listed.id))):
        number = save_course(db, None, listed)
        empty = DraftVersion(PlannedVersion(0, listed.calendar, {}), {}, (), {})
        save_version(db, number, empty, ModelConfig(settings.model, listed.topics, listed.language))
        advance(db, SharedCounter.CACHE_EPOCH)
    db.execute(delete(origins).where((origins.c.origin == source.origin) | (origins.c.course == number)))
    db.execute(insert(origins).values(origin=source.origin, course=number, warnings=[]))
    db.execute(delete(followed_sources).filter_by(origin=source.origin, followed=False))
    return int(number)


def _inherit(db: Connection, launched: StoredLaunch) -> None:
    """Give a copy the uploads and the topic choices of its nearest ancestor. Its own choices stay."""
    known = [(address, number) for address in launched.ancestors if (number := course_at(db, address))]
    launched_ones = (address for address, _ in known if launch_at(db, address))
    if parent := next(launched_ones, None):
        copy_uploads(db, parent, launched.address)
    query = select(courses.c.teacher_choices)
    own, *older = (db.scalar(query.filter_by(id=n)) for n in (launched.course, *(n for _, n in known)))
    if not own and (choices := next(filter(None, older), None)):
        save_teacher_choices(db, launched.course, TopicChoices.model_validate(choices))
