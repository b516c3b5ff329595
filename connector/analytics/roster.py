"""Finds the people of a course, and decides which of them are its students."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection, exists, select

from lector.adapters.materials.base import Enrolment
from lector.adapters.xapi import agents
from lector.connector.store import surrogate_ids
from lector.connector.store.identities import canonical_keys
from lector.connector.store.participants import Participant, participants
from lector.connector.store.schema.times import changes, topic_times
from lector.scoring.errors import UsageError


@dataclass(frozen=True, slots=True)
class Student:
    """A person in a class. `key` is the canonical identifier; `number` is negative if only a file has it."""

    number: int
    key: str
    name: str = ""
    groups: tuple[str, ...] = ()
    score: float | None = None
    enrolled: bool = False
    teacher: bool = False
    has_time: bool = False
    launched: bool = False
    """They have launched, and no roster has dropped them since."""
    has_left: bool = False
    group_ids: frozenset[str] = frozenset()
    plain_name: str = ""
    """The name to address them by. On a page, `name` has more in it if a classmate has the same one."""

    @property
    def learner(self) -> str:
        """Return the name that exports show."""
        return agents.display(self.key)


@dataclass(frozen=True, slots=True)
class OwnGroups:
    """The groups to which a non-editing teacher is limited: the platform's ids, and the roster's names."""

    ids: frozenset[str] = frozenset()
    names: tuple[str, ...] = ()


def people(db: Connection, course: int, others: Iterable[int] = ()) -> list[Student]:
    """Return these `others`, and all who are on the roster or have ever read, even teachers and leavers."""
    same_day = (topic_times.c[column.name] == column for column in changes.primary_key)
    ever_read = select(changes.c.learner).filter_by(course=course).distinct()
    with_time = set(db.scalars(ever_read.where(exists().where(*same_day, topic_times.c.time_us > 0))))
    known = participants(db, course)
    numbers = {*others, *db.scalars(ever_read), *(number for number, one in known.items() if one.member)}
    found = [
        _student(number, key, known.get(number, Participant()), number in with_time)
        for number, key in surrogate_ids.learner_keys(db, numbers).items()
    ]
    return sorted(found, key=lambda student: (student.learner, student.key))


def class_of(everybody: Sequence[Student]) -> list[Student]:
    """Return the students: those on the roster, and those with time whom no roster rules out."""
    students = [
        one for one in everybody if (one.enrolled or one.has_time) and not (one.teacher or one.has_left)
    ]
    # So many learners outside the roster more likely go by other identifiers.
    if 3 * sum(not one.enrolled for one in students) >= len(students):
        return students
    return [one for one in students if one.enrolled or one.launched]


def listed_apart(everybody: Sequence[Student]) -> int:
    """Count the readers who are not on the roster, although an account of their name without reading is."""
    idle = {one.learner for one in everybody if one.enrolled and not one.has_time}
    return sum(one.learner in idle for one in everybody if one.has_time and not one.enrolled)


def students_of(db: Connection, course: int, own: OwnGroups | None = None) -> list[Student]:
    """Return a course's students, or only those in `own` and without the names of their other groups."""
    return within(class_of(people(db, course)), own)


def within(students: list[Student], own: OwnGroups | None) -> list[Student]:
    if own is None:
        return students
    return [
        replace(one, groups=tuple(name for name in one.groups if name in own.names))
        for one in students
        if one.group_ids & own.ids
    ]


def _student(number: int, key: str, known: Participant, has_time: bool) -> Student:
    member, launch = known.member, known.launch
    name = (member and member.name) or (launch and launch.name) or ""
    return Student(
        number,
        key,
        name=name,
        plain_name=name,
        groups=member.groups if member else (),
        score=member.score if member else None,
        enrolled=member is not None,
        teacher=known.teaches,
        has_time=has_time,
        launched=launch is not None,
        has_left=known.has_left,
        group_ids=known.group_ids or frozenset(),
    )


class LearnerIndex:
    """Finds people by what a file or a command calls them."""

    def __init__(self, db: Connection, known: Sequence[Student], home_page: str) -> None:
        self._db, self._home_page = db, home_page
        self._by_key = {student.key: student for student in known}
        self._by_name: dict[str, list[Student]] = {}
        for student in known:
            self._by_name.setdefault(student.learner.casefold(), []).append(student)

    def key(self, typed: str) -> str | None:
        """Return the canonical identifier that the text stands for, or None if it cannot be one."""
        try:
            key = agents.parse(typed, self._home_page)
        except agents.InvalidAgent:
            return None
        return key if key in self._by_key else canonical_keys(self._db, [key])[key]

    def called(self, typed: str) -> list[Student]:
        """Find people by identifier or alias, or failing that by the name that exports show."""
        typed = typed.strip().removeprefix("'")  # Exports guard formulas with it.
        named = self._by_name.get(typed.casefold(), [])
        exact = [student for student in named if student.learner == typed]
        if len(exact) == 1:
            return exact
        key = self.key(typed) or ""
        if key in self._by_key:
            return [self._by_key[key]]
        return exact or named or self._by_name.get(agents.display(key).casefold(), [])

    def knows(self, typed: str) -> bool:
        return len(self.called(typed)) == 1

    def one(self, typed: str) -> Student:
        """Find the one person with this name. Raises UsageError if there are none or several."""
        found = self.called(typed)
        if len(found) > 1:
            choices = ", ".join(f'"{student.key}"' for student in found)
            raise UsageError(f"several learners have this name; give one of: {choices}")
        if not found:
            raise UsageError("this course has no learner of this name; give it as `lector export` shows it")
        return found[0]


def find_people(
    db: Connection, course: int, home_page: str, name: str | None, group: str | None
) -> dict[int, Student]:
    """Return the people with this name and in this group, in order of number. None matches everybody."""
    found = people(db, course)
    if name is not None:
        found = LearnerIndex(db, found, home_page).called(name)
    chosen = [one for one in found if group is None or group in one.groups]
    return {one.number: one for one in sorted(chosen, key=lambda one: one.number)}


def with_roster(known: Sequence[Student], index: LearnerIndex, roster: Sequence[Enrolment]) -> list[Student]:
    """Add the people of a roster file to `known`. The file's names and groups take precedence."""
    found = {student.key: student for student in known}
    for place, member in enumerate(roster, 1):
        if not (key := index.key(member.learner)):
            raise UsageError(f"entry {place} of the roster is not a learner's name")
        for student in index.called(member.learner) or [Student(-place, key)]:
            name, groups = member.name or student.name, member.groups or student.groups
            teacher = member.teacher or student.teacher
            listed = replace(student, enrolled=True, has_left=False)
            found[student.key] = replace(listed, name=name, groups=groups, teacher=teacher)
    return sorted(found.values(), key=lambda student: (student.learner, student.key))
