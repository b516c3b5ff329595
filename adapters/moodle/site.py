"""Keeps the course sources of a Moodle site."""

import re
import threading
from collections.abc import Callable
from pathlib import Path

from lector.adapters.documents.limits import DeckLimits
from lector.adapters.moodle.client import SITE_INFO, MoodleClient
from lector.adapters.moodle.course import MoodleSource, SiteContext
from lector.adapters.moodle.course_list import CourseList
from lector.adapters.moodle.responses import SiteInfo
from lector.adapters.moodle.roster import RosterCache
from lector.adapters.moodle.settings import MoodleSettings
from lector.scoring.reading.events import SECOND


class MoodleSite:
    """Finds a site's courses, over a connection to be closed. Downloads go to `<data_dir>/materials`."""

    def __init__(
        self,
        settings: MoodleSettings,
        limits: DeckLimits,
        data_dir: Path,
        time_zone: str,
        clock: Callable[[], int],
    ) -> None:
        self._client = MoodleClient(settings)
        site = re.sub(r"[^\w.-]+", "_", self._client.url.partition("://")[2])
        downloads = data_dir.absolute() / "materials" / site
        self._context = SiteContext(self._client, settings, limits, downloads, time_zone, clock)
        self._list = CourseList(self._client, settings)
        self._sources: dict[int, MoodleSource] = {}
        self._listed_us: int | None = None
        self._listing = threading.Lock()

    @property
    def warnings(self) -> list[str]:
        """Why some of the courses that the settings name may be missing."""
        return self._list.warnings

    def close(self) -> None:
        self._client.close()

    def courses(self, max_age_s: float = 0) -> list[MoodleSource]:
        """Return the courses to follow, with names and dates no older than this. Raises MoodleError."""
        with self._listing:
            now_us = self._context.clock()
            if self._listed_us is None or not 0 <= now_us - self._listed_us < max_age_s * SECOND:
                self._sources, self._listed_us = self._fetch(), now_us
            return list(self._sources.values())

    def _fetch(self) -> dict[int, MoodleSource]:
        functions = frozenset(function.name for function in self._client.call(SITE_INFO, SiteInfo).functions)
        sources = {}
        for number, info in self._list.fetch(functions).items():
            if source := self._sources.get(number):
                source.info, source.functions = info, functions
            else:
                roster = RosterCache(self._client, self._context.settings, number)
                source = MoodleSource(self._context, number, info, functions, roster)
            sources[number] = source
        return sources
