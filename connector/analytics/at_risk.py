"""Ranks the students of a course by their risk, with the reasons."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from sqlalchemy import Connection, select

from lector.connector.analytics.class_history import ClassHistory
from lector.connector.analytics.data_quality import data_quality, unmatched_seconds
from lector.connector.analytics.reading_arrays import Semester
from lector.connector.analytics.risk_models import ModelUse, apply_model, fitting_model
from lector.connector.analytics.roster import Student, students_of
from lector.connector.config.settings import Settings
from lector.connector.store.database import now_us
from lector.connector.store.days import day_number
from lector.connector.store.file_views import OpenedFiles, opened_files
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.schema.analytics import risk_scores
from lector.scoring.arrays import Bools
from lector.scoring.calendar import from_us
from lector.scoring.reading.events import DAY
from lector.scoring.reading.matching import EARLY_DAYS
from lector.scoring.risk.change import DailyRecord
from lector.scoring.risk.model import RiskModel
from lector.scoring.risk.reasons import Doubt, Reason
from lector.scoring.risk.scores import RiskStatus, Score, naming_files, with_files
from lector.scoring.risk.snapshot import RECENT_DAYS, ClassSnapshot

_MOST_UNMATCHED = 0.1
_STATUS_ORDER = {"contact": 0, "unknown": 1, "ok": 2}


@dataclass(frozen=True, slots=True)
class StudentRisk:
    """One student's score. `since` is when the service first gave this status, if it has done so.

    `rank` is the place in the class, from 1 for the most urgent. It is None only where nobody can be judged.
    """

    student: Student
    status: RiskStatus
    probability: float | None
    reasons: tuple[Reason, ...]
    since: datetime | None = None
    rank: int | None = None


@dataclass(frozen=True, slots=True)
class CourseRisk:
    """Holds every student's score, the most urgent first. With a `doubt`, all are unknown for that reason.

    `week` and `data_until` are None before any data. Without `model`, the default model has ranked.
    """

    week: int | None
    data_until: datetime | None
    doubt: Doubt | None
    model: ModelUse | None
    students: tuple[StudentRisk, ...]
    record: DailyRecord | None = None

    @property
    def nbytes(self) -> int:
        return self.record.nbytes if self.record else 0


def assess(
    db: Connection,
    course: StoredCourse,
    settings: Settings,
    *,
    students: Sequence[Student] | None = None,
    model: RiskModel | None = None,
    week: int | None = None,
) -> CourseRisk:
    """Score a class now, or as it was at the end of `week`. `model` replaces the one that fits best."""
    everyone = students_of(db, course.number) if students is None else students
    history = ClassHistory(db, course, everyone)
    if (semester := history.semester) is None:
        return _without_reading(db, course, everyone, None, None, now_us(db))
    covered = data_quality(db, course, semester, history.newest_us(semester), settings, now_us(db), week)
    until = from_us(covered.until_us).replace(microsecond=0) if covered.until_us else None
    day = day_number(course.calendar.day_of(covered.until_us))
    asked, week = week, max(semester.week_of(day), 1)
    if covered.doubt:
        return _all_unknown(everyone, asked or week, until, covered.doubt)
    snapshot = history.snapshot(day, covered.wanted_us)
    unmatched = _unmatched(db, course, semester, day, covered.wanted_us, everyone, snapshot)
    # Opening a file is activity like any other, but only where the class's activity is known.
    beyond_reading = snapshot.beyond_reading
    seen = snapshot.came if beyond_reading else snapshot.totals > 0
    if not seen.any() and not unmatched.any():
        return _without_reading(db, course, everyone, week, until, covered.wanted_us)
    if not seen.any() or unmatched.mean() > 0.5:
        return _all_unknown(everyone, week, until, "unmatched")
    opened = _opened(db, course, everyone, covered.wanted_us)
    only_outside = np.array([one.files > 0 for one in opened]) & ~seen
    strangers = _under_other_ids(everyone, seen | only_outside) & ~unmatched
    judged = ~unmatched & ~strangers & ~only_outside
    known = snapshot.only(judged)
    model = model or fitting_model(db, course, known.keys, settings.risk.models)
    # A week that has barely begun is judged by the model of the week before.
    model_week = max(semester.week_of(day - 3), 1)
    use, scored = apply_model(model, known, model_week, settings.risk) if judged.any() else (None, [])
    scores = iter(scored)
    doubts: dict[Doubt, Bools] = {"unmatched": unmatched, "other_ids": strangers}
    found = [
        next(scores) if judged[n] else _unknown(*(doubt for doubt, flags in doubts.items() if flags[n]))
        for n in range(len(everyone))
    ]
    if beyond_reading:
        found = [naming_files(score, one.files) for score, one in zip(found, opened, strict=True)]
    elif any(one.files for one in opened):
        recent_us, decks_read = covered.until_us - RECENT_DAYS * DAY, history.reading.decks_read(day).tolist()
        found = [
            with_files(score, one.files, decks, recently=one.last_us > recent_us)
            for score, one, decks in zip(found, opened, decks_read, strict=True)
        ]
    record = DailyRecord.of(snapshot, [one.number for one in everyone], day)
    return CourseRisk(week, until, None, use, _in_order(db, course, everyone, found), record)


def _opened(
    db: Connection, course: StoredCourse, students: Sequence[Student], to_us: int
) -> list[OpenedFiles]:
    by_learner = opened_files(db, course, 0, to_us)
    return [by_learner.get(student.number, OpenedFiles()) for student in students]


def _without_reading(
    db: Connection,
    course: StoredCourse,
    students: Sequence[Student],
    week: int | None,
    until: datetime | None,
    to_us: int,
) -> CourseRisk:
    """Judge nobody in a class without reading time, but say who has opened files."""
    opened = _opened(db, course, students, to_us)
    if not any(one.files for one in opened):
        return _all_unknown(students, week, until, "no_reading")
    found = [
        with_files(_unknown() if one.files else _unknown("no_reading"), one.files, 0, recently=False)
        for one in opened
    ]
    return CourseRisk(week, until, None, None, _in_order(db, course, students, found))


def _unmatched(
    db: Connection,
    course: StoredCourse,
    semester: Semester,
    day: int,
    wanted_us: int,
    students: Sequence[Student],
    snapshot: ClassSnapshot,
) -> Bools:
    """Flag the students of whose reading, overall or recently, more than a tenth is unmatched."""
    # Also after the last reading that was counted: all reading since may have matched no deck.
    found, last_day = np.zeros(len(students), dtype=bool), day_number(course.calendar.day_of(wanted_us))
    earliest = semester.first - EARLY_DAYS
    for first, counted in ((earliest, snapshot.totals), (day - RECENT_DAYS + 1, snapshot.recent)):
        by_learner = unmatched_seconds(db, course, max(first, earliest), last_day)
        unmatched = np.array([by_learner[student.number] for student in students])
        found |= unmatched > _MOST_UNMATCHED * (unmatched + counted)
    return found


def _under_other_ids(students: Sequence[Student], read: Bools) -> Bools:
    """Flag the enrolled students who seem never to have read, if they may be learners outside the roster."""
    enrolled = np.array([student.enrolled for student in students])
    silent, outside = enrolled & ~read, int((read & ~enrolled).sum())
    return np.asarray(silent & bool(outside > (read & enrolled).sum() and 2 * silent.sum() >= outside))


def _unknown(*doubts: Doubt) -> Score:
    return Score("unknown", None, tuple(map(Reason, doubts)))


def _all_unknown(
    students: Sequence[Student], week: int | None, until: datetime | None, doubt: Doubt
) -> CourseRisk:
    found = tuple(StudentRisk(student, "unknown", None, (Reason(doubt),)) for student in students)
    return CourseRisk(week, until, doubt, None, found)


def _in_order(
    db: Connection, course: StoredCourse, students: Sequence[Student], scores: Sequence[Score]
) -> tuple[StudentRisk, ...]:
    stored = db.execute(select(risk_scores).filter_by(course=course.number))
    since = {(row.learner, row.status): from_us(row.since_us).replace(microsecond=0) for row in stored}
    pairs = sorted(zip(students, scores, strict=True), key=lambda p: (_STATUS_ORDER[p[1].status], p[1].place))
    ranked = any(score.status != "unknown" for score in scores)
    return tuple(
        StudentRisk(
            who,
            score.status,
            score.probability,
            score.reasons,
            since.get((who.number, score.status)),
            rank if ranked else None,
        )
        for rank, (who, score) in enumerate(pairs, 1)
    )
