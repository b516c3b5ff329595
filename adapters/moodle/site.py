"""Lists the courses of a Moodle site."""

import re
from pathlib import Path

from lector.adapters.documents.limits import DeckLimits
from lector.adapters.moodle.client import COURSES, SITE_INFO, MoodleClient
from lector.adapters.moodle.course import MoodleSource, SiteContext
from lector.adapters.moodle.responses import CourseInfo, Courses, SiteInfo
from lector.adapters.moodle.roster import RosterCache
from lector.adapters.moodle.settings import MoodleSettings

_IDS_PER_CALL = 200


class MoodleSite:
    """Finds a site's courses, over a connection to be closed. Downloads go to `<data_dir>/materials`."""

    def __init__(self, settings: MoodleSettings, limits: DeckLimits, data_dir: Path, time_zone: str) -> None:
        self._settings = settings
        self._client = MoodleClient(settings)
        site = re.sub(r"[^\w.-]+", "_", self._client.url.partition("://")[2])
        downloads = data_dir.absolute() / "materials" / site
        self._context = SiteContext(self._client, settings, limits, downloads, time_zone)
        self._rosters: dict[int, RosterCache] = {}

    def close(self) -> None:
        self._client.close()

    def courses(self) -> list[MoodleSource]:
        """Return the courses to follow, with their names and dates as of now. Raises MoodleError."""
        functions = frozenset(function.name for function in self._client.call(SITE_INFO, SiteInfo).functions)
        infos: dict[int, CourseInfo | None] = dict.fromkeys(self._settings.courses)
        infos |= {info.id: info for info in self._infos() if info.format != "site"}
        self._rosters = {
            number: self._rosters.get(number) or RosterCache(self._client, self._settings, number)
            for number in infos
        }
        return [MoodleSource(self._context, n, infos[n], functions, self._rosters[n]) for n in infos]

    def _infos(self) -> list[CourseInfo]:
        ids = [str(number) for number in self._settings.courses]
        queries = [("ids", ",".join(ids[i : i + _IDS_PER_CALL])) for i in range(0, len(ids), _IDS_PER_CALL)]
        queries += [("category", str(category)) for category in self._settings.categories]
        if not queries:
            # A course that the token may not enter comes without its details.
            return [info for info in self._client.call(COURSES, Courses).courses if info.format]
        replies = (self._client.call(COURSES, Courses, {"field": f, "value": value}) for f, value in queries)
        return [info for reply in replies for info in reply.courses]
