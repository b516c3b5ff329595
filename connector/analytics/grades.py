"""Gives the students of a stored course their grades, from a file or from Moodle."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from lector.adapters.csv.grades import Grade, Grades
from lector.connector.analytics.roster import LearnerIndex, Student
from lector.scoring.errors import LectorError, UsageError
from lector.scoring.plurals import counted
from lector.scoring.preferences.grade_groups import Grading


@dataclass(frozen=True, slots=True)
class GradedClass:
    """Holds the grade group of each graded student, by number. `notes` say who was left out, and why."""

    groups: dict[int, str]
    notes: tuple[str, ...]


def graded(
    students: Sequence[Student], index: LearnerIndex, given: Grades | None, grading: Grading
) -> GradedClass:
    """Grade the students from a file, or else by Moodle's totals. Raises LectorError if none has a grade."""
    notes = list(given.problems if given else ())
    if given:
        grades = _matched(given.grades, index, notes)
    else:
        grades = {one.number: {Grade("", None, one.score)} for one in students if one.score is not None}
        if not grades:
            raise UsageError("the store has no grades from Moodle for this course; give --grades FILE")
    every = [one for some in grades.values() for one in some]
    _check_scale(every, grading)
    if 0 < (scored := sum(not one.letter for one in every)) < len(every):
        notes.append(f"Among the letters, {counted(scored, 'score')} had to be placed by --pass-mark.")
    groups: dict[int, str] = {}
    left_out: Counter[str] = Counter()
    for student in students:
        own = grades.get(student.number, set())
        found = {grading.group(one.letter, one.score) for one in own}
        if len(found) == 1 and (group := next(iter(found))):
            groups[student.number] = group
        elif len(found) == 1:
            letter = min(one.letter or "" for one in own)[:20]
            left_out[f"the grade {letter}, which has no place in the order"] += 1
        else:
            left_out["different grades under several names" if own else "no grade"] += 1
    notes += [f"Left out: {counted(count, 'learner')} with {why}." for why, count in left_out.items()]
    if not groups:
        raise LectorError(" ".join(["no student of this course has a usable grade.", *notes]))
    return GradedClass(groups, tuple(notes))


def _matched(grades: Sequence[Grade], index: LearnerIndex, notes: list[str]) -> dict[int, set[Grade]]:
    found: dict[int, set[Grade]] = defaultdict(set)
    unmatched: Counter[bool] = Counter()
    for grade in grades:
        if len(called := index.called(grade.learner)) == 1:
            found[called[0].number].add(grade)
        else:
            unmatched[bool(called)] += 1
    if unmatched[False]:
        notes.append(
            f"Left out: the grades of {counted(unmatched[False], 'learner')} unknown in this course. "
            "If they are students who never read, name them with --roster; the grades file will do."
        )
    if unmatched[True]:
        notes.append(
            f"Left out: the grades of {counted(unmatched[True], 'learner')} whose name fits several."
        )
    return found


def _check_scale(grades: Sequence[Grade], grading: Grading) -> None:
    best = max((one.score for one in grades if one.score is not None and not one.letter), default=None)
    if best is not None and not grading.pass_mark <= best <= 1.2 * grading.out_of:
        raise UsageError(
            f"the best score is {best:g}, but the pass mark is {grading.pass_mark:g} out of "
            f"{grading.out_of:g}; give this course's with --pass-mark and --out-of"
        )
