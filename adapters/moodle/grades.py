"""Fetches the course totals of a Moodle course, in percent."""

import re

from lector.adapters.moodle.client import GRADES, MoodleClient
from lector.adapters.moodle.responses import GradeItem, GradeReport

_PERCENTAGE = re.compile(r"(-?\d+)(?:\D(\d+))? ?%")
_NO_RANGE = (
    'Course totals are left out, because Moodle gives no range for them: turn on "Show ranges" '
    "in the course's grade settings."
)
_HIDDEN = (
    "Moodle does not give some course totals, because they or a grade item are hidden: "
    "allow moodle/grade:viewhidden in the token's role."
)


def course_totals(client: MoodleClient, course: int) -> tuple[dict[int, float], str | None]:
    """Return the totals by user id, and a warning if Moodle keeps some back. Raises MoodleError."""
    users = client.call(GRADES, GradeReport, {"courseid": course}).usergrades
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
    """Compute a total's percentage or, where "Show ranges" is off, take the one that Moodle shows."""
    low, high = total.grademin or 0, total.grademax
    if high is None:
        shown = _PERCENTAGE.fullmatch(total.percentageformatted or "")
        return float(f"{shown[1]}.{shown[2] or 0}") if shown else None
    if total.graderaw is None or high <= low:
        return None
    return round(100 * (total.graderaw - low) / (high - low), 5)
