"""Stores who is enrolled, and draws the consequences for those who have left or have another role."""

from collections.abc import Mapping

from msgspec.structs import asdict, replace
from sqlalchemy import Connection, func, update

from lector.adapters.materials.base import Enrolment, Listing
from lector.connector.store import sign_ins, surrogate_ids
from lector.connector.store.database import upsert
from lector.connector.store.identities import as_launched, save_usernames
from lector.connector.store.participants import (
    CourseRole,
    Departure,
    LaunchDetails,
    Member,
    Participant,
    RosterKind,
    marking_teachers,
    replace_rows,
    rows_of,
)
from lector.connector.store.persons import persons
from lector.connector.store.schema.people import rosters
from lector.connector.store.sign_ins import Ending

_FEWEST_RENAMED = 3


def save_roster(db: Connection, course: int, listing: Listing) -> None:
    """Replace a course's roster with the listing's, if it has one. Needs an exclusive transaction."""
    if listing.roster is None:
        return
    save_usernames(db, listing.roster)
    by_key = {member.learner: member for member in as_launched(db, listing.roster)}
    members = [_member(n, by_key[key]) for key, n in surrogate_ids.learner_numbers(db, by_key).items()]
    old, launches = rows_of(db, Member, course), rows_of(db, LaunchDetails, course)
    departures, signed_in = rows_of(db, Departure, course), sign_ins.in_course(db, course)
    whose = persons(
        db, {row.learner for rows in (members, old, launches, departures, signed_in) for row in rows}
    )
    listed = {whose[row.learner]: row for row in sorted(members, key=lambda row: row.teacher)}
    was_listed = {whose[row.learner]: row for row in sorted(old, key=lambda row: row.teacher)}
    launched = {whose[row.learner]: row for row in sorted(launches, key=lambda row: row.launched_us)}
    left = {whose[row.learner]: row for row in departures if whose[row.learner] not in listed}
    endings: dict[str | None, Ending] = {}
    if listed and len(was_listed) >= _FEWEST_RENAMED and listed.keys().isdisjoint(was_listed):
        # The roster now names people by other identifiers, so being absent from it means nothing.
        was_listed = {}
        launched = {who: replace(row, listed=row.listed and None) for who, row in launched.items()}
    for person in _dropped(listed, was_listed, launched, listing.roster_us):
        before = Participant(was_listed.get(person), launched.pop(person, None))
        number = next(row.learner for row in (before.member, before.launch) if row)
        left[person], endings[person] = Departure(number, before.teaches), "unenrolled"
    for person in launched.keys() & listed:
        launch, taught = launched[person], person in was_listed and was_listed[person].teacher
        role, demoted = _new_role(launch, listed[person], taught, listing)
        launched[person] = replace(launch, role=role, listed=True)
        if demoted:
            endings[person] = "role_changed"
    with marking_teachers(db, course, whose):
        replace_rows(db, Member, course, members)
        replace_rows(db, LaunchDetails, course, launched.values())
        replace_rows(db, Departure, course, left.values())
    kind = RosterKind(listing.roster_us is not None, listing.separate_groups)
    upsert(db, rosters, course=course, **asdict(kind))
    if {*members, *launched.values(), *left.values()} != {*old, *launches, *departures}:
        revision = func.coalesce(rosters.c.revision, 0) + 1
        db.execute(update(rosters).filter_by(course=course).values(revision=revision))
    for sign_in in signed_in:
        if ending := endings.get(whose.get(sign_in.learner)):
            sign_ins.end(db, [sign_in], ending)


def teacher_role(member: Member | Enrolment) -> CourseRole:
    """Return the role of somebody who launches as a teacher, given their entry on the platform's roster.

    Moodle's Names and Roles lists a non-editing teacher as a learner.
    """
    return "teacher" if member.teacher and not member.non_editing else "non_editing"


def _member(number: int, who: Enrolment) -> Member:
    name = who.name.replace("\0", "")
    return Member(number, who.teacher, name, who.groups, who.score, who.group_ids, who.non_editing)


def _dropped(
    listed: Mapping[str, Member],
    was_listed: Mapping[str, Member],
    launched: Mapping[str, LaunchDetails],
    roster_us: int | None,
) -> set[str]:
    """Return those who have left."""
    expected = set(was_listed)
    if roster_us is not None:
        # The platform's own roster should list whoever launched before it was fetched.
        same_identifiers = not listed.keys().isdisjoint(launched)
        expected |= {
            who for who, row in launched.items() if row.listed or (row.listed is None and same_identifiers)
        }
        expected -= {who for who, row in launched.items() if row.launched_us > roster_us}
    return expected - listed.keys() - {who for who, row in launched.items() if row.administrator}


def _new_role(
    launch: LaunchDetails, member: Member, taught: bool, listing: Listing
) -> tuple[CourseRole, bool]:
    """Return the role that a new roster gives to a launch, and whether they may no longer be a teacher."""
    confirmed_since = (
        launch.listed and listing.roster_us is not None and launch.launched_us > listing.roster_us
    )
    if launch.role == "student" or launch.administrator or confirmed_since:
        return launch.role, False
    # Names and Roles cannot tell a student from a non-editing teacher, so their next launch has to.
    tells_roles = listing.roster_us is None or listing.separate_groups is not None
    if not member.teacher and (taught or (launch.role == "teacher" and not tells_roles)):
        return "student" if tells_roles else "non_editing", True
    return launch.role if listing.roster_us is None else teacher_role(member), False
