"""Decides at a launch whether a teacher may edit the course, and stores what the launch says about them."""

from collections.abc import Sequence
from contextlib import closing

import structlog
from msgspec.structs import replace

from lector.adapters.lti.claims import Launch, LaunchedCourse
from lector.adapters.materials.base import Enrolment
from lector.adapters.moodle.client import MoodleClient
from lector.adapters.moodle.roster import RosterCache
from lector.connector.access.errors import AccessDenied
from lector.connector.config.settings import Settings
from lector.connector.pipeline.refresh.lti_source import token_course
from lector.connector.store import surrogate_ids
from lector.connector.store.database import Store, now_us
from lector.connector.store.identities import canonical_keys, save_usernames
from lector.connector.store.launched_courses import ask_for_roster
from lector.connector.store.participants import (
    CourseRole,
    LaunchDetails,
    RosterKind,
    participant,
    roster_kind,
    save_launch,
)
from lector.connector.store.platforms import platform_client
from lector.connector.store.rosters import teacher_role
from lector.scoring.errors import LectorError

log = structlog.get_logger()


def record_launch(store: Store, settings: Settings, launch: Launch, course: int) -> int:
    """Store a launch's role, name and groups, and return its person's number. Raises AccessDenied.

    An erased teacher who may see the whole class gets 0, like a teacher's link.
    """
    with store.write() as db:
        save_usernames(db, [launch])
        number = surrogate_ids.learner_numbers(db, [launch.learner]).get(launch.learner, 0)
        known, kind = participant(db, course, number), roster_kind(db, course)
    listed = known.launch.listed if known.launch else None
    listed = True if known.member or known.departure else listed
    role: CourseRole = "teacher" if launch.teacher else "student"
    details = LaunchDetails(
        number, role, launch.name.replace("\0", ""), launch.group_ids, launch.administrator, listed, 0
    )
    if launch.teacher and not launch.administrator:
        if known.member and kind.from_platform:
            details = replace(details, role=teacher_role(known.member))
        elif launch.course.roster_url or kind.from_platform:
            details = _confirmed(store, settings, launch, kind, details)
        if launch.deep_link:
            # The platform lets only those who may edit the course select content.
            details = replace(details, role="teacher")
    if not number and details.role != "teacher":
        raise AccessDenied("erased")
    with store.write(exclusive=launch.teacher or known.teaches) as db:
        if surrogate_ids.learner_keys(db, [number]):
            save_launch(db, course, replace(details, launched_us=now_us(db)))
        if details.role == "unconfirmed":
            ask_for_roster(db, course)
    return number


def _confirmed(
    store: Store, settings: Settings, launch: Launch, kind: RosterKind, details: LaunchDetails
) -> LaunchDetails:
    """Complete a teacher's details from a roster that is fetched now."""
    try:
        roster = _fetch_roster(store, settings, launch.course, kind)
    except LectorError as error:
        log.warning("The roster could not confirm a teacher's role", problem=str(error))
        return replace(details, role="unconfirmed")
    with store.read() as db:
        whose = canonical_keys(db, {launch.learner, *(member.learner for member in roster)})
    for member in roster:
        if whose[member.learner] == whose[launch.learner]:
            groups = details.group_ids if member.group_ids is None else member.group_ids
            return replace(details, role=teacher_role(member), group_ids=groups, listed=True)
    # Whoever can launch without being enrolled manages the course.
    return replace(details, listed=False)


def _fetch_roster(
    store: Store, settings: Settings, course: LaunchedCourse, kind: RosterKind
) -> Sequence[Enrolment]:
    """Fetch a roster from where the stored one came. Only Moodle's web services tell the group mode."""
    if (
        kind.separate_groups is not None
        and settings.moodle.token
        and (number := token_course(settings, course.id))
    ):
        without_grades = settings.moodle.model_copy(update={"grades": False})
        with closing(MoodleClient(without_grades)) as client:
            roster = RosterCache(client, without_grades, int(number)).current(store.clock())
        if roster.members is None:
            raise LectorError(" ".join(roster.warnings))
        return roster.members
    if not course.roster_url:
        raise LectorError("the launch does not offer Names and Roles")
    return platform_client(store, settings, course.platform).members(course.roster_url)
