"""Finds the people of a class: those who are enrolled, and those who have read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection, func, select

from lector.adapters.materials.base import Enrolment
from lector.adapters.xapi import agents
from lector.connector.store import surrogate_ids
from lector.connector.store.identities import canonical_keys
from lector.connector.store.schema.courses import members
from lector.connector.store.schema.events import learners
from lector.connector.store.schema.times import changes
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

    @property
    def learner(self) -> str:
        """Return the name that exports show."""
        return agents.display(self.key)


def people(db: Connection, course: int) -> list[Student]:
    """Return everybody on the roster, including teachers, and everybody who has read in the course."""
    canonical = func.coalesce(learners.c.canonical, learners.c.id).label("number")
    listed = select(members, canonical).join(learners, learners.c.id == members.c.learner)
    rows = {row.number: row for row in db.execute(listed.where(members.c.course == course))}
    learners_read = db.scalars(select(changes.c.learner).filter_by(course=course).distinct())
    found = [
        Student(number, key, row.name, tuple(row.groups), row.score, True, row.teacher)
        if (row := rows.get(number))
        else Student(number, key)
        for number, key in surrogate_ids.learner_keys(db, {*rows, *learners_read}).items()
    ]
    return sorted(found, key=lambda student: (student.learner, student.key))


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
            found[student.key] = replace(student, name=name, groups=groups, enrolled=True, teacher=teacher)
    return sorted(found.values(), key=lambda student: (student.learner, student.key))
