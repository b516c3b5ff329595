"""Decides at a launch whether a teacher may edit the course, and stores what the launch says about them."""

from collections.abc import Sequence

import structlog

from lector.adapters.lti.claims import Launch
from lector.adapters.materials.base import Enrolment
from lector.connector.access.errors import AccessDenied
from lector.connector.config.settings import Settings
from lector.connector.store import surrogate_ids
from lector.connector.store.database import Store, now_us
from lector.connector.store.identities import canonical_keys, save_usernames
from lector.connector.store.launched_courses import ask_for_roster
from lector.connector.store.participants import (
    CourseRole,
    LaunchDetails,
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
        known, from_platform = participant(db, course, number), roster_kind(db, course).from_platform
    role: CourseRole = "teacher" if launch.teacher else "student"
    listed = known.launch.listed if known.launch else None
    listed = True if known.member or known.departure else listed
    if launch.teacher and not launch.administrator:
        if known.member and from_platform:
            role = teacher_role(known.member)
        elif launch.course.roster_url or from_platform:
            role, listed = _ask_platform(store, settings, launch, listed)
        if launch.deep_link:
            role = "teacher"  # The platform lets only those who may edit the course select content.
    if not number and role != "teacher":
        raise AccessDenied("erased")
    with store.write(exclusive=launch.teacher or known.teaches) as db:
        if surrogate_ids.learner_keys(db, [number]):
            said = (launch.name.replace("\0", ""), launch.group_ids, launch.administrator)
            save_launch(db, course, LaunchDetails(number, role, *said, listed, now_us(db)))
        if role == "unconfirmed":
            ask_for_roster(db, course)
    return number


def _ask_platform(
    store: Store, settings: Settings, launch: Launch, listed: bool | None
) -> tuple[CourseRole, bool | None]:
    """Return a teacher's role by a roster fetched now, and whether it lists them."""
    try:
        roster = _fetch_roster(store, settings, launch)
    except LectorError as error:
        log.warning("The roster could not confirm a teacher's role", problem=str(error))
        return "unconfirmed", listed
    with store.read() as db:
        whose = canonical_keys(db, {launch.learner, *(member.learner for member in roster)})
    theirs = [member for member in roster if whose[member.learner] == whose[launch.learner]]
    # Whoever can launch without being enrolled manages the course.
    return (teacher_role(theirs[0]), True) if theirs else ("teacher", False)


def _fetch_roster(store: Store, settings: Settings, launch: Launch) -> Sequence[Enrolment]:
    return platform_client(store, settings, launch.course.platform).members(launch.course.roster_url)
