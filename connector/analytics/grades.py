"""Gives the students of a stored course their grades, from a file or from Moodle."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lector.adapters.csv.grades import Grade, Grades
from lector.connector.analytics.roster import LearnerIndex, Student
from lector.scoring.errors import LectorError, UsageError
from lector.scoring.plurals import counted
from lector.scoring.preferences.grade_groups import Grading

# Marks for a student who got no grade. They leave the order of the real grades in no doubt.
_NO_GRADE = {"W", "I", "X", "AU", "INC", "INCOMPLETE", "ABSENT", "EXEMPT", "欠", "欠席", "保留", "認", "認定"}
_MOST_UNKNOWN = 0.05
_STATED_ONCE = "The settings' [grades] state it once."


@dataclass(frozen=True, slots=True)
class GradedClass:
    """Holds the grade group of each graded student, by number. `notes` say who was left out, and why."""

    groups: dict[int, str]
    notes: tuple[str, ...]
    who_fails: str = ""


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
    _check_letters(every, grading)
    _check_scores(every, grading)
    if not grading.order and 0 < (scored := sum(not one.letter for one in every)) < len(every):
        notes.append(f"Among the letters, {counted(scored, 'score')} had to be placed by --pass-mark.")
    groups: dict[int, str] = {}
    left_out: Counter[str] = Counter()
    for student in students:
        own = grades.get(student.number, set())
        found = {grading.group(one.letter, one.score) for one in own}
        if len(found) == 1 and (group := next(iter(found))):
            groups[student.number] = group
        elif len(found) == 1:
            left_out[f"the grade {min(map(_name, own))}, which has no place in the order"] += 1
        else:
            left_out["different grades under several names" if own else "no grade"] += 1
    notes += [f"Left out: {counted(count, 'learner')} with {why}." for why, count in left_out.items()]
    if not groups:
        raise LectorError(" ".join(["no student of this course has a usable grade.", *notes]))
    scores = not grading.order and any(not one.letter for one in every)
    return GradedClass(groups, tuple(notes), _who_fails(groups, grading, scores=scores))


def _who_fails(groups: Mapping[int, str], grading: Grading, *, scores: bool) -> str:
    """Say which grades were taken as failing, and how many students have them."""
    failing = [group for group in groups.values() if grading.fails(group)]
    passing = sorted(set(groups.values()) - set(failing), key=grading.rank)
    names = sorted(set(failing), key=grading.rank)
    if scores:
        below = f"scores {'below' if grading.pass_mark < grading.best else 'above'} {grading.pass_mark:g}"
        names = [f"{below} (F)", *(name for name in names if name != "F")]
    return (
        f"Taken as failing: {', '.join(names) or 'no grade'}, which is {len(failing):,} of "
        f"{counted(len(groups), 'student')}. Taken as passing, best first: {', '.join(passing) or 'none'}."
    )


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


def _name(grade: Grade) -> str:
    return (grade.letter or f"{grade.score:g}")[:20]


def _check_letters(grades: Sequence[Grade], grading: Grading) -> None:
    """Refuse a scale with unknown letters, since they may be the best grades or the failing ones."""
    unknown = [_name(one) for one in grades if not grading.group(one.letter, one.score)]
    unknown = [name for name in unknown if name not in _NO_GRADE]
    if len(unknown) > max(1, _MOST_UNKNOWN * len(grades)):
        raise UsageError(
            f"the place of the grades {', '.join(sorted(set(unknown))[:10])} is not known. Give all grades, "
            f"best first, and those that fail, as in --order H1,H2,P,N --failing N. {_STATED_ONCE}"
        )


def _check_scores(grades: Sequence[Grade], grading: Grading) -> None:
    scores = [one.score for one in grades if one.score is not None and not one.letter]
    if grading.order or not scores:
        return
    best = max(scores, key=grading.share)
    with_extra_credit = 1.2 * grading.best if grading.pass_mark < grading.best else grading.best
    if not 0 <= grading.share(best) <= grading.share(with_extra_credit):
        raise UsageError(
            f"the scores run from {min(scores):g} to {max(scores):g}, but the pass mark is "
            f"{grading.pass_mark:g} and the best score {grading.best:g}. Give this course's with --pass-mark "
            f"and --best; where lower is better, that is like --pass-mark 4 --best 1. {_STATED_ONCE}"
        )
    # Marks from 1 to 5 or 6 run one way in some countries, and the other way in others.
    mostly_failing = 2 * sum(grading.share(score) < 0 for score in scores) > len(scores)
    if mostly_failing and 1 <= min(scores) < grading.best <= 6 and not grading.direction_stated:
        raise UsageError(
            "most students would fail on this scale, so a lower score may be better. Give --best 1 if it is, "
            f"and else --best {grading.best:g}. {_STATED_ONCE}"
        )
