"""Reads what rosters and launches say about the people of a course, and stores a launch's part."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, TypeVar

from msgspec import Struct, convert, structs
from sqlalchemy import Connection, Table, bindparam, delete, insert, select

from lector.connector.store import bulk
from lector.connector.store.database import upsert
from lector.connector.store.dirty_days import days_of, mark_dirty
from lector.connector.store.identities import courses_taught, identifiers
from lector.connector.store.persons import same_person
from lector.connector.store.prepared import PreparedQuery
from lector.connector.store.schema.courses import members
from lector.connector.store.schema.events import learners
from lector.connector.store.schema.people import departures, launch_details, rosters

CourseRole = Literal["student", "teacher", "non_editing", "unconfirmed"]
"""An unconfirmed teacher is one of whom no roster has said yet whether they may edit the course."""


class RosterKind(Struct, frozen=True):
    """A row of `rosters`."""

    from_platform: bool = False
    separate_groups: bool | None = None


class Member(Struct, frozen=True):
    """A row of `members`."""

    learner: int
    teacher: bool
    name: str
    groups: tuple[str, ...]
    score: float | None
    group_ids: tuple[str, ...] | None
    non_editing: bool | None


class LaunchDetails(Struct, frozen=True):
    """A row of `launch_details`."""

    learner: int
    role: CourseRole
    name: str
    group_ids: tuple[str, ...] | None
    administrator: bool
    listed: bool | None
    launched_us: int


class Departure(Struct, frozen=True):
    """A row of `departures`."""

    learner: int
    teacher: bool


@dataclass(frozen=True, slots=True)
class Participant:
    """One person's rows in a course, under any of their identifiers."""

    member: Member | None = None
    launch: LaunchDetails | None = None
    departure: Departure | None = None

    @property
    def has_left(self) -> bool:
        return bool(self.departure and not self.member and not self.launch)

    @property
    def teaches(self) -> bool:
        """Say whether they teach the course, or did until they left."""
        launched_as_teacher = self.launch and self.launch.role != "student"
        return bool(launched_as_teacher or any(row and row.teacher for row in (self.member, self.departure)))

    @property
    def group_ids(self) -> frozenset[str] | None:
        """Return the ids of their groups by the roster, or else by their last launch."""
        known = (row.group_ids for row in (self.member, self.launch) if row and row.group_ids is not None)
        return next(map(frozenset, known), None)


_Person = TypeVar("_Person")
_Row = TypeVar("_Row", Member, LaunchDetails, Departure)
_TABLES: dict[type, Table] = {Member: members, LaunchDetails: launch_details, Departure: departures}
_OWN_ROW = {
    kind: PreparedQuery(select(table).filter_by(course=bindparam("course"), learner=bindparam("learner")))
    for kind, table in _TABLES.items()
}
_ROSTER = PreparedQuery(select(rosters).filter_by(course=bindparam("course")))


def rows_of(
    db: Connection, kind: type[_Row], course: int, numbers: Collection[int] | None = None
) -> list[_Row]:
    table = _TABLES[kind]
    if numbers is None:
        rows = list(db.execute(select(table).filter_by(course=course).order_by(table.c.learner)))
    else:
        rows = [row for one in sorted(numbers) for row in _OWN_ROW[kind].rows(db, course=course, learner=one)]
    return [convert(row, kind, from_attributes=True) for row in rows]


def replace_rows(db: Connection, kind: type[_Row], course: int, rows: Collection[_Row]) -> None:
    db.execute(delete(_TABLES[kind]).filter_by(course=course))
    if rows:
        db.execute(insert(_TABLES[kind]).values(course=course), list(map(structs.asdict, rows)))


def participant(db: Connection, course: int, number: int) -> Participant:
    numbers = same_person(db, number)
    rows = rows_of(db, Member, course, numbers), rows_of(db, LaunchDetails, course, numbers)
    whose = dict.fromkeys(numbers, number)
    return by_person(*rows, rows_of(db, Departure, course, numbers), whose).get(number, Participant())


def participants(db: Connection, course: int) -> dict[int, Participant]:
    """Return everybody whom a course's rosters or launches name, by canonical number."""
    rows = rows_of(db, Member, course), rows_of(db, LaunchDetails, course), rows_of(db, Departure, course)
    canonical = bulk.lookup(
        db, learners.c.id, {row.learner for some in rows for row in some}, learners.c.canonical
    )
    return by_person(*rows, {number: resolved or number for number, resolved in canonical.items()})


def by_person(
    listed: Iterable[Member],
    launches: Iterable[LaunchDetails],
    left: Iterable[Departure],
    whose: Mapping[int, _Person],
) -> dict[_Person, Participant]:
    """Join rows by their person. Of several, a teacher's entry and the latest launch count."""
    member = {whose[row.learner]: row for row in sorted(listed, key=lambda row: row.teacher)}
    launch = {whose[row.learner]: row for row in sorted(launches, key=lambda row: row.launched_us)}
    departure = {whose[row.learner]: row for row in left}
    everybody = {*member, *launch, *departure}
    return {who: Participant(member.get(who), launch.get(who), departure.get(who)) for who in everybody}


def roster_kind(db: Connection, course: int) -> RosterKind:
    row = _ROSTER.first(db, course=course)
    return RosterKind(row.from_platform, row.separate_groups) if row else RosterKind()


def save_launch(db: Connection, course: int, details: LaunchDetails) -> None:
    """Store a launch, which also takes back a departure. A change of role needs an exclusive transaction."""
    numbers = same_person(db, details.learner)
    with marking_teachers(db, course, numbers):
        for table in (launch_details, departures):
            db.execute(delete(table).where(table.c.course == course, table.c.learner.in_(numbers)))
        upsert(db, launch_details, course=course, **structs.asdict(details))


@contextmanager
def marking_teachers(db: Connection, course: int, numbers: Collection[int]) -> Iterator[None]:
    """Mark the days of those who start or stop teaching in the block, as a teacher's reading is left out."""
    before = courses_taught(db, numbers)
    yield
    changed = {number for taught, number in before ^ courses_taught(db, numbers) if taught == course}
    # An identifier that is not resolved yet has its days marked when it is.
    resolved = bulk.lookup(db, learners.c.id, changed, learners.c.canonical).values()
    mark_dirty(db, days_of(db, identifiers(db, set(filter(None, resolved)))))
