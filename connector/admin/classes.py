"""A course's class and its grades, as the analysis commands need them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from lector.adapters.csv.grades import read_grades, read_roster
from lector.connector.analytics.finished_course import FinishedCourse, TrainingResult
from lector.connector.analytics.grades import graded
from lector.connector.analytics.risk_models import save_model
from lector.connector.analytics.roster import LearnerIndex, Student, class_of, people, with_roster
from lector.connector.config.settings import GradeSettings
from lector.connector.pipeline.batch import BatchRunner
from lector.connector.store.database import Connection
from lector.connector.store.home_pages import home_page
from lector.connector.store.queries.activity import active_learners
from lector.connector.store.queries.courses import StoredCourse, find_course
from lector.scoring.errors import UsageError
from lector.scoring.preferences.grade_groups import Grading, grade_name


@dataclass(frozen=True, slots=True)
class OpenClass:
    runner: BatchRunner
    db: Connection
    course: StoredCourse
    students: list[Student]
    index: LearnerIndex
    former: list[Student]
    """Those who read and have left. A course's enrolments often end before its grades are studied."""

    def with_grades(self, grades: Path | None, encoding: str, grading: Grading) -> FinishedCourse:
        given = read_grades(grades, encoding, self.index.knows) if grades else None
        named = (
            {one.number for grade in given.grades for one in self.index.called(grade.learner)}
            if given
            else set()
        )
        students = [*self.students, *(one for one in self.former if one.number in named)]
        found = graded(students, self.index, given, grading)
        for note in (*found.notes, found.who_fails):
            self.runner.notify(note)
        return FinishedCourse(self.db, self.course, students, found, grading)

    def train_and_save(self, finished: FinishedCourse) -> TrainingResult:
        trained = finished.train(self.runner.progress)
        with self.runner.store.write() as db:
            save_model(db, self.course.number, trained.model)
        return trained


@contextmanager
def open_class(
    runner: BatchRunner, course: str | None, roster: Path | None, encoding: str, *, active: bool = False
) -> Iterator[OpenClass]:
    """Find a course's students in one consistent view of the store, and report who is not on the roster.

    With `active`, a course without a roster also has those who were active in the LMS and did not read.
    """
    notify = runner.notify
    with runner.store.read() as db:
        chosen = find_course(db, course)
        site = home_page(db, runner.settings, (chosen.id, *chosen.ids))
        acted = active_learners(db, chosen)
        everybody = people(db, chosen.number, acted)
        if roster:
            known = LearnerIndex(db, everybody, site)
            everybody = with_roster(everybody, known, read_roster(roster, encoding, known.knows))
        students = class_of(everybody)
        if gone := sum(not one.teacher and (one.has_time or one.enrolled) for one in everybody) - len(
            students
        ):
            notify(f"Left out: {gone:,} who read but are not on the roster.")
        elif 0 < (extra := sum(not one.enrolled for one in students)) < len(students):
            notify(f"Kept: {extra:,} who read but are not on the roster. They may have other identifiers.")
        if active and not any(one.enrolled for one in everybody):
            students = [one for one in everybody if one.has_time or one.number in acted]
            students = [one for one in students if not (one.teacher or one.has_left)]
        former = [one for one in everybody if one.has_left and one.has_time and not one.teacher]
        yield OpenClass(runner, db, chosen, students, LearnerIndex(db, everybody, site), former)


def grading_of(
    site: GradeSettings,
    pass_mark: float | None,
    out_of: float,
    best: float | None,
    failing: str | None,
    order: str | None,
) -> Grading:
    """Return the site's grading under a command's options. A scale given there replaces the site's whole."""
    by_full_score = best is None and out_of != 100
    if best is None and not by_full_score and order is None:
        best = site.best
    else:
        site, best = GradeSettings(), out_of if best is None else best
    mark = (site.pass_mark or 0.6 * best) if pass_mark is None else pass_mark
    if not (0 < mark < 1e15 and 0 <= best < 1e15) or mark == best or (by_full_score and mark > best):
        raise UsageError("--pass-mark must lie above 0, and below --out-of or apart from --best.")
    names = _names(failing, site.failing), _names(order, site.order)
    grading = Grading(mark, best, *names, direction_stated=not by_full_score)
    if grading.order and not any(map(grading.fails, (*grading.order, *grading.failing))):
        raise UsageError("--order needs --failing, which names the best grade that fails.")
    return grading


def _names(option: str | None, setting: Sequence[str]) -> tuple[str, ...]:
    """Split a list of grades at commas. Spaces separate only letters such as `D E`, and not `Not passed`."""
    names = re.split("[,;>、，]", option) if option else setting
    words = (name.split() if re.fullmatch(r"(\s*\b\w[-+]?\s*)+", name) else [name] for name in names)
    return tuple(grade_name(word) for some in words for word in some if word.strip())
