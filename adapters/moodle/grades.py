"""Fetches the gradebook of a Moodle course: the course totals, and each task's marks and deadline."""

import html
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from lector.adapters.materials.base import GradedTask, TaskGrade
from lector.adapters.moodle.client import ASSIGNMENTS, GRADES, QUIZZES, MoodleClient
from lector.adapters.moodle.errors import MoodleError
from lector.adapters.moodle.responses import Assignments, GradeItem, GradeReport, Quizzes, UserGrades
from lector.adapters.xapi.agents import account
from lector.scoring.reading.events import SECOND

_PERCENTAGE = re.compile(r"(-?\d+)(?:\D(\d+))? ?%")
_LATEST_S = 7_258_118_400  # The year 2200.
_NO_RANGE = (
    'Course totals are left out, because Moodle gives no range for them: turn on "Show ranges" '
    "in the course's grade settings."
)
_HIDDEN = (
    "Moodle does not give some course totals, because they or a grade item are hidden: "
    "allow moodle/grade:viewhidden in the token's role."
)


class Gradebook(NamedTuple):
    totals: dict[int, float]
    """Each user's course total, in percent."""
    tasks: tuple[GradedTask, ...]


def fetch_gradebook(client: MoodleClient, course: int, functions: Set[str]) -> tuple[Gradebook, str | None]:
    """Return what the token may see, and a warning if Moodle keeps some back. Raises MoodleError."""
    users = client.call(GRADES, GradeReport, {"courseid": course}).usergrades
    totals, warning = _totals(users)
    dated = {}
    try:
        for task in _dated_tasks(client, course, functions):
            dated[task.id] = task
    except MoodleError as error:
        warning = warning or f"Deadlines are left out. {error}"
    return Gradebook(totals, _tasks(client.url, course, users, dated)), warning


def _dated_tasks(client: MoodleClient, course: int, functions: Set[str]) -> Iterator[GradedTask]:
    asked = {"courseids[0]": course}
    for quiz in client.call(QUIZZES, Quizzes, asked).quizzes if QUIZZES in functions else ():
        address = f"{client.url}/mod/quiz/view.php?id={quiz.coursemodule}"
        yield GradedTask(address, html.unescape(quiz.name), _us(quiz.timeclose))
    if ASSIGNMENTS in functions:
        listed = client.call(ASSIGNMENTS, Assignments, asked | {"includenotenrolledcourses": 1}).courses
        for one in (one for found in listed for one in found.assignments if not one.nosubmissions):
            address = f"{client.url}/mod/assign/view.php?id={one.cmid}"
            yield GradedTask(address, html.unescape(one.name), _us(one.duedate))


def _tasks(
    site: str, course: int, users: Sequence[UserGrades], dated: dict[str, GradedTask]
) -> tuple[GradedTask, ...]:
    names = {address: task.name for address, task in dated.items()}
    grades = defaultdict(list)
    for user in users:
        for item in (item for item in user.gradeitems if item.itemtype in ("mod", "manual")):
            # A module's further items, such as a workshop's assessments, are tasks of their own.
            if item.cmid and not item.itemnumber:
                address = f"{site}/mod/{item.itemmodule}/view.php?id={item.cmid}"
            else:
                address = f"{site}/grade/edit/tree/item.php?courseid={course}&id={item.id}"
            names.setdefault(address, html.unescape(item.itemname or ""))
            handed_in_us = _us(item.gradedatesubmitted)
            marked_us = _us(item.gradedategraded) or handed_in_us
            percent = _percent(item) if marked_us and item.graderaw is not None else None
            mark = (None, None) if percent is None else (marked_us, min(max(percent / 100, 0.0), 1.0))
            if handed_in_us or percent is not None:
                grades[address].append(TaskGrade(account(site, str(user.userid)), handed_in_us, *mark))
    return tuple(
        GradedTask(address, name, dated[address].due_us if address in dated else None, tuple(grades[address]))
        for address, name in sorted(names.items())
    )


def _us(seconds: int | None) -> int | None:
    return seconds * SECOND if seconds and 0 < seconds < _LATEST_S else None


def _totals(users: Sequence[UserGrades]) -> tuple[dict[int, float], str | None]:
    totals = {u.userid: item for u in users for item in u.gradeitems if item.itemtype == "course"}
    given = {user: total for user, total in totals.items() if total.graderaw is not None}
    scores = {user: score for user, total in given.items() if (score := _percent(total)) is not None}
    # A total that holds a hidden item differs from one that is not graded only in having a date.
    graded = {user for user, total in totals.items() if total.gradedategraded}
    if len(totals) < len(users) or graded - given.keys():
        return scores, _HIDDEN
    if any(given[user].grademax is None for user in given.keys() - scores.keys()):
        return scores, _NO_RANGE
    return scores, None


def _percent(total: GradeItem) -> float | None:
    """Compute an item's percentage or, where "Show ranges" is off, take the one that Moodle shows."""
    low, high = total.grademin or 0, total.grademax
    if high is None:
        shown = _PERCENTAGE.fullmatch(total.percentageformatted or "")
        return float(f"{shown[1]}.{shown[2] or 0}") if shown else None
    if total.graderaw is None or high <= low:
        return None
    return round(100 * (total.graderaw - low) / (high - low), 5)
