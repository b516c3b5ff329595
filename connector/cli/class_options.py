"""What the commands about a class and its grades share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection

from lector.adapters.csv.grades import read_grades, read_roster
from lector.connector.analytics.at_risk import class_of
from lector.connector.analytics.finished_course import FinishedCourse
from lector.connector.analytics.grades import graded
from lector.connector.analytics.roster import LearnerIndex, Student, people, with_roster
from lector.connector.cli.batch import opened
from lector.connector.cli.output import say
from lector.connector.config.settings import Settings
from lector.connector.store.database import Store
from lector.connector.store.queries.courses import StoredCourse, find_course
from lector.scoring.errors import UsageError
from lector.scoring.preferences.grade_groups import FAILING, Grading


@dataclass(frozen=True, slots=True)
class OpenClass:
    store: Store
    settings: Settings
    db: Connection
    course: StoredCourse
    students: list[Student]
    directory: LearnerIndex

    def history(self, grades: Path | None, encoding: str, grading: Grading) -> FinishedCourse:
        given = read_grades(grades, encoding) if grades else None
        found = graded(self.students, self.directory, given, grading)
        for note in found.notes:
            say(note)
        return FinishedCourse(self.db, self.course, self.students, found, grading)


@contextmanager
def opened_class(
    db: str | None,
    config: Path | None,
    course: str | None,
    roster: Path | None = None,
    encoding: str = "utf-8",
) -> Iterator[OpenClass]:
    with opened(db, config) as (store, settings), store.read() as view:
        chosen = find_course(view, course)
        everybody = people(view, chosen.number)
        if roster:
            known = LearnerIndex(view, everybody, settings.home_page)
            everybody = with_roster(everybody, known, read_roster(roster, encoding))
        students = class_of(everybody)
        if gone := sum(not one.teacher for one in everybody) - len(students):
            say(f"Left out: {gone:,} who read but are not on the roster.")
        elif 0 < (outside := sum(not one.enrolled for one in students)) < len(students):
            say(f"Kept: {outside:,} who read but are not on the roster. So many may go by other identifiers.")
        yield OpenClass(
            store, settings, view, chosen, students, LearnerIndex(view, everybody, settings.home_page)
        )


def grading_of(pass_mark: float | None, out_of: float, failing: str | None) -> Grading:
    pass_mark = 0.6 * out_of if pass_mark is None else pass_mark
    if not 0 < pass_mark < out_of < 1e15:
        raise UsageError("--pass-mark must lie above 0 and below --out-of.")
    letters = tuple((failing or "").upper().replace(",", " ").split())
    return Grading(pass_mark, out_of, letters or FAILING)
