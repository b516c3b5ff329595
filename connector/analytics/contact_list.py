"""Joins a class's ranking with the teachers' contacts, for the list that they work through."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import Connection

from lector.connector.analytics.at_risk import CourseRisk, StudentRisk, assess
from lector.connector.analytics.contacts import Contact, off_the_list, past_contacts
from lector.connector.analytics.data_quality import end_us
from lector.connector.analytics.message_pages import message_pages
from lector.connector.analytics.scope import Scope
from lector.connector.config.settings import Settings
from lector.connector.store.days import day_number
from lector.scoring.calendar import to_us
from lector.scoring.reading.events import DAY, SECOND
from lector.scoring.risk.change import Change


@dataclass(frozen=True, slots=True)
class Entry:
    """A student on the list. `change` is counted from the day of their newest contact."""

    risk: StudentRisk
    contacts: list[Contact]
    off: bool
    change: Change | None
    message_page: str | None


class ContactList:
    """A scope's students by rank. A group narrows the list, but each is compared with all who are visible."""

    def __init__(self, db: Connection, scope: Scope, settings: Settings) -> None:
        self._db, self._scope = db, scope
        self.assessment: CourseRisk = scope.figures.get(
            (CourseRisk, scope.own), lambda: assess(db, scope.course, settings, students=scope.visible)
        )
        self.risks, totals = scope.figures.get(
            (ContactList, scope.own, scope.group), lambda: _of_scope(self.assessment, scope)
        )
        noted = off_the_list(db, scope.course.number)
        self.noted = [number for number in noted if number in self.risks]
        """Those who have a contact, the latest first."""
        self._off = {number for number in self.noted if noted[number]}
        self.counts = totals - Counter(self.risks[number].status for number in self._off)
        """How many of each status are on the list."""

    @property
    def listed(self) -> list[int]:
        """Return those who are on the list, by rank."""
        return [number for number in self.risks if number not in self._off]

    def entries(self, students: Sequence[int]) -> list[Entry]:
        course = self._scope.course
        contacts = past_contacts(self._db, course.number, students)
        pages = message_pages(self._db, course, [self._scope.students[number] for number in students])
        return [
            Entry(
                self.risks[number],
                contacts.get(number, []),
                number in self._off,
                self._change(number, contacts[number][0]) if number in contacts else None,
                pages.get(number),
            )
            for number in students
        ]

    def _change(self, student: int, contact: Contact) -> Change | None:
        if not (record := self.assessment.record):
            return None
        calendar = self._scope.course.calendar
        day = calendar.day_of(to_us(contact.at))
        start = (end_us(calendar, day - timedelta(1)) + SECOND) / DAY
        return record.since(student, day_number(day), start)


def _of_scope(assessment: CourseRisk, scope: Scope) -> tuple[dict[int, StudentRisk], Counter[str]]:
    risks = {one.student.number: one for one in assessment.students if one.student.number in scope.students}
    return risks, Counter(one.status for one in risks.values())
