"""Fetches a course's members, with their groups and course totals."""

import html
from collections.abc import Callable, Set
from typing import Generic, NamedTuple, TypeVar

from lector.adapters.materials.base import Enrolment, GradedTask
from lector.adapters.moodle.client import USERS, MoodleClient
from lector.adapters.moodle.errors import MoodleError
from lector.adapters.moodle.grades import fetch_gradebook
from lector.adapters.moodle.responses import User
from lector.adapters.moodle.settings import MoodleSettings
from lector.adapters.xapi.agents import account
from lector.scoring.reading.events import SECOND

T = TypeVar("T")

_FIELDS = {"options[0][name]": "userfields", "options[0][value]": "id,username,fullname,roles,groups"}
_ONLY_ACTIVE = {"options[1][name]": "onlyactive", "options[1][value]": 1}
_WITH_SUSPENDED = (
    "People whose enrolment is suspended still count as members: "
    "allow moodle/course:enrolreview in the token's role."
)
_RETRY_S = 600


class Roster(NamedTuple):
    members: tuple[Enrolment, ...] | None
    """None if they could never be fetched."""
    fetched_us: int | None
    warnings: tuple[str, ...]
    tasks: tuple[GradedTask, ...] | None


class _Periodic(Generic[T]):
    """The last value that could be fetched, with its warning or the failure of the latest try."""

    def __init__(self, fetch: Callable[[], tuple[T, str | None]], period_s: float) -> None:
        self._fetch = fetch
        self._period_s = period_s
        self._due_us = 0.0
        self.value: T | None = None
        self.fetched_us: int | None = None
        self.warning: str | None = None

    def update(self, now_us: int) -> None:
        if now_us >= self._due_us:
            try:
                self.value, self.warning = self._fetch()
                self.fetched_us, self._due_us = now_us, now_us + self._period_s * SECOND
            except MoodleError as error:
                self.warning = str(error)
                self._due_us = now_us + min(self._period_s, _RETRY_S) * SECOND


class RosterCache:
    """Caches a course's roster and grades, which cost Moodle far more to give than its contents."""

    def __init__(self, client: MoodleClient, settings: MoodleSettings, course: int) -> None:
        self._client = client
        self._settings = settings
        self._course = course
        self._users = _Periodic(self._fetch_users, settings.roster_refresh_s)
        self._functions: Set[str] = frozenset()
        self._scores = _Periodic(
            lambda: fetch_gradebook(client, course, self._functions), settings.grades_refresh_s
        )

    def current(self, now_us: int, functions: Set[str] = frozenset()) -> Roster:
        """Return the roster, having fetched what is due. A failure keeps what is known."""
        self._functions = functions
        self._users.update(now_us)
        users = self._users.value
        if users and self._settings.grades:
            self._scores.update(now_us)
        # Moodle omits `groups` both for somebody in none and for a token that may not see them.
        groups_seen = any(user.groups for user in users or ())
        members = None if users is None else tuple(self._member(user, groups_seen) for user in users)
        warnings = tuple(filter(None, (self._users.warning, self._scores.warning)))
        return Roster(
            members, self._users.fetched_us, warnings, book.tasks if (book := self._scores.value) else None
        )

    def _fetch_users(self) -> tuple[list[User], str | None]:
        query = {"courseid": self._course, **_FIELDS}
        try:
            users, warning = self._client.call(USERS, list[User], query | _ONLY_ACTIVE), None
        except MoodleError as error:
            if error.code != "nopermissions":
                raise
            users, warning = self._client.call(USERS, list[User], query), _WITH_SUSPENDED
        return sorted(users, key=lambda user: user.id), warning

    def _member(self, user: User, groups_seen: bool) -> Enrolment:
        roles = {role.shortname for role in user.roles}
        teaching = roles.intersection(self._settings.teacher_roles)
        teacher = bool(teaching) and roles.isdisjoint(self._settings.student_roles)
        return Enrolment(
            learner=account(self._client.url, str(user.id)),
            teacher=teacher,
            name=html.unescape(user.fullname),
            groups=tuple(sorted(html.unescape(group.name) for group in user.groups)),
            score=self._scores.value.totals.get(user.id) if self._scores.value else None,
            group_ids=tuple(sorted(str(group.id) for group in user.groups)) if groups_seen else None,
            username=user.username,
            non_editing=teacher and teaching.issubset(self._settings.non_editing_roles),
        )
