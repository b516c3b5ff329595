"""Lists one Moodle course: its dates, decks and roster."""

import html
from collections.abc import Set
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

import msgspec

from lector.adapters.documents.limits import DeckLimits
from lector.adapters.materials.base import ListedCourse, Listing
from lector.adapters.moodle import visibility
from lector.adapters.moodle.client import CONTENTS, COURSE_STATE, H5P_ACTIVITIES, MoodleClient
from lector.adapters.moodle.decks import DeckFetcher
from lector.adapters.moodle.download_cache import DownloadCache
from lector.adapters.moodle.errors import MoodleError
from lector.adapters.moodle.responses import CourseInfo, EditorState, H5pActivities, Module, Section
from lector.adapters.moodle.roster import RosterCache
from lector.adapters.moodle.settings import MoodleSettings
from lector.scoring.calendar import Calendar
from lector.scoring.errors import LectorError
from lector.scoring.reading.events import SECOND

_LATEST_S = 7_258_118_400  # The year 2200.


@dataclass(frozen=True, slots=True)
class SiteContext:
    """What the courses of one site share."""

    client: MoodleClient
    settings: MoodleSettings
    limits: DeckLimits
    downloads: Path
    time_zone: str


@dataclass(frozen=True, slots=True)
class MoodleSource:
    """One Moodle course. `info` is None if the settings name it but Moodle does not list it."""

    site: SiteContext
    number: int
    info: CourseInfo | None
    functions: Set[str]
    roster: RosterCache = field(compare=False)

    @property
    def origin(self) -> str:
        return f"{self.site.client.url}/course/view.php?id={self.number}"

    @property
    def last_day(self) -> date | None:
        return self._day(self.info.enddate) if self.info else None

    def listing(self) -> Listing:
        if self.info is None:
            raise MoodleError(f"Moodle lists no course {self.number} for this token. Check moodle.courses.")
        sections = self._sections()
        open_modules = self._open_modules(sections) if self.info.visible else set()
        modules = self._with_packages([module for section in sections for module in section.modules])
        client, folder = self.site.client, self.site.downloads / str(self.number)
        try:
            fetcher = DeckFetcher(client, DownloadCache(folder), self.site.limits)
            decks, warnings = fetcher.fetch(modules, open_modules)
        except OSError as error:
            raise LectorError(f"Downloads cannot be kept in {folder}: {error}. Check data_dir.") from None
        members, roster_warnings = self.roster.members()
        return Listing(self._course(self.info), tuple(decks), members, (*warnings, *roster_warnings))

    def _sections(self) -> list[Section]:
        sections = self.site.client.call(CONTENTS, list[Section], {"courseid": self.number})
        if not sections:  # Every course has a general section.
            raise MoodleError(
                f"Moodle shows the token nothing of course {self.number}. If the course is hidden, "
                "allow moodle/course:viewhiddencourses in the token's role."
            )
        return sections

    def _open_modules(self, sections: list[Section]) -> set[int]:
        assumed = self.site.settings.assume_unrestricted
        if COURSE_STATE in self.functions and (assumed or visibility.shows_rules(sections)):
            free = self._sections_without_rules()
        else:
            free = {section.id for section in sections if assumed}
        return visibility.open_modules(sections, free, assume_unrestricted=assumed)

    def _sections_without_rules(self) -> set[int]:
        """Find sections with no availability rule in the course editor's state; the contents omit rules."""
        text = self.site.client.call(COURSE_STATE, str, {"courseid": self.number})
        try:
            state = msgspec.json.decode(text, type=EditorState, strict=False)
            return {int(section.id) for section in state.section if not section.hasrestrictions}
        except (ValueError, RecursionError):
            return set()

    def _with_packages(self, modules: list[Module]) -> list[Module]:
        """Add each H5P activity's file, which is not among the course's contents."""
        if H5P_ACTIVITIES not in self.functions or all(m.modname != "h5pactivity" for m in modules):
            return modules
        reply = self.site.client.call(H5P_ACTIVITIES, H5pActivities, {"courseids[0]": self.number})
        packages = {activity.coursemodule: activity.package for activity in reply.h5pactivities}
        return [msgspec.structs.replace(m, contents=packages.get(m.id, m.contents)) for m in modules]

    def _course(self, info: CourseInfo) -> ListedCourse:
        # Digits alone could be another course's number.
        names = [
            html.unescape(name) for name in (info.shortname, info.idnumber) if name and not name.isdigit()
        ]
        return ListedCourse(
            id=self.origin,
            title=html.unescape(info.fullname),
            calendar=Calendar(self.site.time_zone, self._day(info.startdate), self.last_day),
            language=(info.lang or "").partition("_")[0] or None,
            ids=tuple(dict.fromkeys([str(self.number), *names])),
        )

    def _day(self, seconds: int | None) -> date | None:
        if not seconds or not 0 < seconds < _LATEST_S:
            return None
        return Calendar(self.site.time_zone).day_of(seconds * SECOND)
