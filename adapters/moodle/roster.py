"""Fetches a course's members, with their groups and course totals."""

import html
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from lector.adapters.materials.base import Enrolment
from lector.adapters.moodle.client import GRADES, USERS, MoodleClient
from lector.adapters.moodle.errors import MoodleError
from lector.adapters.moodle.responses import GradeItem, GradeReport, User
from lector.adapters.moodle.settings import MoodleSettings
from lector.adapters.xapi.agents import account

T = TypeVar("T")

_FIELDS = {"options[0][name]": "userfields", "options[0][value]": "id,fullname,roles,groups"}
_RETRY_S = 600


class _Periodic(Generic[T]):
    """The last value that could be fetched, and why the latest try failed if it did."""

    def __init__(self, fetch: Callable[[], T], period_s: float) -> None:
        self._fetch = fetch
        self._period_s = period_s
        self._due = float("-inf")
        self.value: T | None = None
        self.warning: str | None = None

    def update(self) -> None:
        if time.monotonic() >= self._due:
            try:
                self.value, self.warning = self._fetch(), None
            except MoodleError as error:
                self.warning = str(error)
            self._due = time.monotonic() + (min(self._period_s, _RETRY_S) if self.warning else self._period_s)


class RosterCache:
    """Caches a course's roster and grades, which cost Moodle far more to give than its contents."""

    def __init__(self, client: MoodleClient, settings: MoodleSettings, course: int) -> None:
        self._client = client
        self._settings = settings
        self._course = {"courseid": course}
        self._users = _Periodic(self._fetch_users, settings.roster_refresh_s)
        self._scores = _Periodic(self._fetch_scores, settings.grades_refresh_s)

    def members(self) -> tuple[tuple[Enrolment, ...] | None, list[str]]:
        """Return the members (None if never fetched) and warnings. A failure keeps what is known."""
        self._users.update()
        users = self._users.value
        if users and self._settings.grades:
            self._scores.update()
        members = None if users is None else tuple(map(self._member, users))
        return members, [warning for warning in (self._users.warning, self._scores.warning) if warning]

    def _fetch_users(self) -> list[User]:
        return sorted(self._client.call(USERS, list[User], self._course | _FIELDS), key=lambda user: user.id)

    def _fetch_scores(self) -> dict[int, float | None]:
        users = self._client.call(GRADES, GradeReport, self._course).usergrades
        return {u.userid: _percent(item) for u in users for item in u.gradeitems if item.itemtype == "course"}

    def _member(self, user: User) -> Enrolment:
        roles = {role.shortname for role in user.roles}
        teaches = not roles.isdisjoint(self._settings.teacher_roles)
        return Enrolment(
            learner=account(self._client.url, str(user.id)),
            teacher=teaches and roles.isdisjoint(self._settings.student_roles),
            name=html.unescape(user.fullname),
            groups=tuple(sorted(html.unescape(group.name) for group in user.groups)),
            score=(self._scores.value or {}).get(user.id),
        )


def _percent(total: GradeItem) -> float | None:
    low, high = total.grademin or 0, total.grademax
    if total.graderaw is None or high is None or high <= low:
        return None
    return round(100 * (total.graderaw - low) / (high - low), 5)
