"""Analyses a finished course: compares its grade groups, and trains a model of who fails."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import Connection, select

from lector.connector.analytics.class_history import ClassHistory
from lector.connector.analytics.grades import GradedClass
from lector.connector.analytics.reading_arrays import ClassReading, Semester, semester_of
from lector.connector.analytics.risk_models import FEWEST_STUDENTS
from lector.connector.analytics.roster import Student
from lector.connector.store.days import in_class_flag
from lector.connector.store.file_views import opened_files
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.schema.times import topic_times
from lector.scoring.errors import LectorError
from lector.scoring.preferences.comparison import Contrast, Difference, WeekReading, compare, contrasts_of
from lector.scoring.preferences.grade_groups import Grading
from lector.scoring.progress import Progress
from lector.scoring.reading.versions import NEVER
from lector.scoring.risk.model import RiskModel, default_model
from lector.scoring.risk.training import FEWEST_IN_GROUP, WeekReport, still_there, train_week

_MOST_WEEKS = 60
_WITHDRAWN = ("WITHDRAWN", "W")
_ENOUGH_STUDENTS, _ENOUGH_IN_GROUP = 50, 10


@dataclass(frozen=True, slots=True)
class GradeComparison:
    topics: tuple[str, ...]
    differences: list[Difference]
    notes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class TrainingResult:
    students: int
    failed: int
    weeks: list[WeekReport]
    model: RiskModel
    notes: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class FinishedCourse:
    db: Connection
    course: StoredCourse
    students: Sequence[Student]
    grades: GradedClass
    grading: Grading

    def compare(self, progress: Progress) -> GradeComparison:
        """Compare the reading of the grade groups. Raises LectorError if no test can be made."""
        measured, left_out = self._measured()
        students = [one for one in measured if one.number in self.grades.groups]
        reading = ClassReading(self.db, self.course.number, students)
        semester, weeks, notes = _weeks(semester_of(self.db, self.course))
        periods = list(self._periods(reading, semester, weeks))
        contrasts = contrasts_of([self.grades.groups[one.number] for one in students], self.grading)
        differences = compare(periods, contrasts, progress)
        tested = {one.contrast.names for one in differences}
        notes += left_out + [
            _why_untested(contrast) for contrast in contrasts if contrast.names not in tested
        ]
        if not differences:
            raise LectorError(" ".join(["nothing can be compared.", *(notes or ["All have one grade."])]))
        possible = len(contrasts) * sum(1 + p.seconds[:, :-1].any(axis=0).sum() for p in periods)
        if untested := possible - len(differences):
            notes.append(
                f"{untested:,} rows are left out: a group had under two readers, or values were constant."
            )
        return GradeComparison(reading.topics, differences, tuple(notes))

    def train(self, progress: Progress) -> TrainingResult:
        """Train a model for each week. Raises LectorError if there are too few students to learn from."""
        students, left_out = list(self.students), list[str]()
        history = ClassHistory(self.db, self.course, students)
        semester, weeks, notes = _weeks(history.semester)
        if not history.snapshot(semester.last, NEVER).beyond_reading:
            students, left_out = self._measured()
            history = ClassHistory(self.db, self.course, students)
        groups = [self.grades.groups.get(one.number) for one in students]
        graded = np.array([group is not None for group in groups], dtype=bool)
        failed = np.array([group is not None and self.grading.fails(group) for group in groups], dtype=bool)
        withdrew = np.array([group in _WITHDRAWN for group in groups], dtype=bool)
        notes += left_out + _size_notes(int(graded.sum()), int(failed.sum()))
        trained = []
        for week in weeks:
            progress("Weeks", week - 1, len(weeks))
            snapshot = history.snapshot(semester.days_of(week)[1], NEVER)
            kept = graded & still_there(snapshot, withdrew)
            if found := train_week(week, snapshot, kept, failed, default_model()):
                trained.append(found)
        reports = [report for report, _ in trained]
        good = tuple(model for report, model in trained if report.better_than_chance)
        if constant := sorted(set(weeks) - {report.week for report in reports}):
            notes.append(f"Nothing was learnt for {_listed(constant)}: too few students differ.")
        if poor := [report.week for report in reports if not report.better_than_chance]:
            notes.append(f"The model is no better than chance in {_listed(poor)}, and is not used then.")
        keys = tuple(np.array(snapshot.keys)[snapshot.seconds.any(axis=0)].tolist()) or snapshot.keys
        model = RiskModel("lector-risk-2", self.course.id, weeks[-1], keys, good)
        return TrainingResult(int(graded.sum()), int(failed.sum()), reports, model, tuple(notes))

    def _measured(self) -> tuple[list[Student], list[str]]:
        """Leave out, with a note, the students who only opened files outside the reader."""
        if not (opened := opened_files(self.db, self.course, 0, NEVER)):
            return list(self.students), []
        read = ClassReading(self.db, self.course.number, self.students).seconds().sum(axis=1)
        kept = [one for one, has in zip(self.students, read, strict=True) if has or one.number not in opened]
        gone = len(self.students) - len(kept)
        return kept, [f"Left out: {gone:,} who only opened files outside the reader."] * bool(gone)

    def _periods(self, reading: ClassReading, semester: Semester, weeks: range) -> Iterator[WeekReading]:
        for week in weeks:
            days = topic_times.c.day.between(*semester.days_of(week))
            kinds = select(topic_times.c.in_class).filter_by(course=self.course.number).where(days)
            for in_class in sorted(self.db.scalars(kinds.distinct()), reverse=True):
                if (seconds := reading.seconds(days, topic_times.c.in_class == in_class)).any():
                    yield WeekReading(week, in_class_flag(in_class), seconds)


def _weeks(semester: Semester | None) -> tuple[Semester, range, list[str]]:
    if semester is None or not semester.weeks:
        raise LectorError("no reading has been counted between this course's first and last day")
    cut = f"Only the first {_MOST_WEEKS} weeks are used; give the course its first and last day."
    return semester, semester.weeks[:_MOST_WEEKS], [cut] * (len(semester.weeks) > _MOST_WEEKS)


def _why_untested(contrast: Contrast) -> str:
    sizes = zip(contrast.names, (contrast.first.sum(), contrast.second.sum()), strict=True)
    alone = " and ".join(name for name, size in sizes if size < 2)
    why = f"a group of one ({alone}) is too small" if alone else "their reading is constant"
    return f"{' and '.join(contrast.names)} are not compared: {why}."


def _size_notes(students: int, failed: int) -> list[str]:
    smaller, counted = min(failed, students - failed), f"{students:,} have a grade, and {failed:,} failed"
    if students < FEWEST_STUDENTS or smaller < FEWEST_IN_GROUP:
        raise LectorError(
            f"too few students to learn from: {counted}. It takes {FEWEST_STUDENTS}, with {FEWEST_IN_GROUP} "
            f"who failed and {FEWEST_IN_GROUP} who passed; --failing and --pass-mark say who failed."
        )
    unsure = students < _ENOUGH_STUDENTS or smaller < _ENOUGH_IN_GROUP
    return [f"There are too few students for a sure estimate: {counted}."] * unsure


def _listed(weeks: Sequence[int]) -> str:
    return f"week{'s' * (len(weeks) > 1)} {', '.join(map(str, weeks))}"
