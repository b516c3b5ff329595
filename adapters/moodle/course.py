"""Lists one Moodle course: its dates, decks and roster."""

import hashlib
import html
import threading
from collections.abc import Callable, Set
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path

import msgspec

from lector.adapters.documents.limits import DeckLimits
from lector.adapters.materials.base import Confirmation, ListedCourse, Listing
from lector.adapters.moodle.client import MoodleClient
from lector.adapters.moodle.decks import DeckFetcher
from lector.adapters.moodle.download_cache import DownloadCache
from lector.adapters.moodle.errors import MoodleError
from lector.adapters.moodle.outline import Outline, OutlineFetcher
from lector.adapters.moodle.responses import CourseInfo
from lector.adapters.moodle.roster import Roster, RosterCache
from lector.adapters.moodle.settings import MoodleSettings
from lector.scoring.calendar import Calendar
from lector.scoring.errors import LectorError
from lector.scoring.reading.events import SECOND

_LATEST_S = 7_258_118_400  # The year 2200.
_SEPARATE_GROUPS = 1


@dataclass(frozen=True, slots=True)
class SiteContext:
    """What the courses of one site share. `clock` gives microseconds since 1970."""

    client: MoodleClient
    settings: MoodleSettings
    limits: DeckLimits
    downloads: Path
    time_zone: str
    clock: Callable[[], int]


@dataclass(frozen=True, slots=True)
class _Answers:
    """What Moodle said of a course, no earlier than `time_us`."""

    time_us: int
    info: CourseInfo
    outline: Outline
    roster: Roster


@dataclass(slots=True)
class MoodleSource:
    """One Moodle course, which its site keeps up to date. `info` is the error if Moodle does not list it.

    Every call is a row in Moodle's log, so `listing` uses the last answers for `moodle.idle_refresh_s`
    seconds. Another thread may renew them with `confirm`.
    """

    site: SiteContext
    number: int
    info: CourseInfo | str
    functions: Set[str]
    roster: RosterCache
    _answers: _Answers | None = None
    _downloaded: Outline | None = None
    _asking: threading.Lock = field(default_factory=threading.Lock)

    @property
    def origin(self) -> str:
        return f"{self.site.client.url}/course/view.php?id={self.number}"

    @property
    def last_day(self) -> date | None:
        return None if isinstance(self.info, str) else self._day(self.info.enddate)

    @property
    def awaits_listing(self) -> bool:
        """Whether the course's activities have changed since the last call of `listing`."""
        answers = self._answers
        return answers is not None and answers.outline != self._downloaded

    def listing(self) -> Listing:
        try:
            answers = self._ask(self.site.settings.idle_refresh_s)
            self._downloaded = answers.outline
            return self._listing(answers, download=True)
        except MoodleError:
            self._answers = None  # They may name a file that has since been replaced.
            raise

    def forget_before(self, time_us: int) -> None:
        """Have the next listing ask Moodle, if the last answers are from before this time."""
        if (last := self._answers) and last.time_us < time_us:
            self._answers = None

    def confirm(self) -> Listing:
        """Ask Moodle now, and list the decks that were downloaded before. Raises LectorError."""
        return self._listing(self._ask(0), download=False)

    def _ask(self, max_age_s: float) -> _Answers:
        with self._asking:
            site, info, last, now_us = self.site, self.info, self._answers, self.site.clock()
            if isinstance(info, str):
                raise MoodleError(info)
            if last and last.info == info and 0 <= now_us - last.time_us < max_age_s * SECOND:
                return last
            self._answers = None
            assumed = site.settings.assume_unrestricted
            outline = OutlineFetcher(site.client, self.functions, self.number, unrestricted=assumed).fetch()
            self._answers = answers = _Answers(
                now_us, info, outline, self.roster.current(now_us, self.functions)
            )
            return answers

    def _listing(self, answers: _Answers, *, download: bool) -> Listing:
        info, outline, roster = answers.info, answers.outline, answers.roster
        folder = self.site.downloads / str(self.number)
        try:
            fetcher = DeckFetcher(
                self.site.client, DownloadCache(folder), self.site.limits, info.format == "weeks"
            )
            decks, warnings = (fetcher.fetch if download else fetcher.cached)(outline.activities)
        except OSError as error:
            raise LectorError(f"Downloads cannot be kept in {folder}: {error}. Check data_dir.") from None
        digest = hashlib.sha1(msgspec.msgpack.encode((info, outline, roster))).hexdigest()
        return Listing(
            self._course(info),
            tuple(
                deck if info.visible else replace(deck, withheld=True, withheld_cause="hidden_course")
                for deck in decks
            ),
            roster.members,
            (*outline.warnings, *warnings, *roster.warnings),
            separate_groups=None if info.groupmode is None else info.groupmode == _SEPARATE_GROUPS,
            roster_us=roster.fetched_us,
            confirmation=Confirmation(answers.time_us, digest),
            tasks=roster.tasks,
        )

    def _course(self, info: CourseInfo) -> ListedCourse:
        # Digits alone could be another course's number.
        names = [
            html.unescape(name) for name in (info.shortname, info.idnumber) if name and not name.isdigit()
        ]
        return ListedCourse(
            id=self.origin,
            title=html.unescape(info.fullname),
            calendar=Calendar(self.site.time_zone, self._day(info.startdate), self._day(info.enddate)),
            language=(info.lang or "").partition("_")[0] or None,
            ids=tuple(dict.fromkeys([str(self.number), *names])),
        )

    def _day(self, seconds: int | None) -> date | None:
        if not seconds or not 0 < seconds < _LATEST_S:
            return None
        return Calendar(self.site.time_zone).day_of(seconds * SECOND)
