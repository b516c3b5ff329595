"""Every course that the settings name: in folders, under roots, in the manifest and in Moodle."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from lector.adapters.materials.base import CourseSource, JoinedSource
from lector.adapters.materials.folder import FolderSource, course_folders
from lector.adapters.materials.manifest import Manifest, ManifestSource
from lector.adapters.materials.overrides import SiteOverrides, SourceWithOverrides
from lector.adapters.moodle.site import MoodleSite
from lector.connector.config.settings import Settings
from lector.scoring.errors import LectorError

T = TypeVar("T")


def folder_source(folder: Path, settings: Settings) -> CourseSource:
    """One folder, under the site's zone, overrides and timetable."""
    source = FolderSource(folder, settings.time_zone, settings.materials.encoding)
    return SourceWithOverrides(source, SiteOverrides(settings.materials))


class CourseSources:
    """Keep one for as long as the service runs: it holds the clients and what they have learnt."""

    def __init__(self, settings: Settings) -> None:
        materials, zone = settings.materials, settings.time_zone
        self._settings = settings
        self._rules = SiteOverrides(materials)
        self._folders: dict[Path, FolderSource] = {}
        self._manifest = (
            Manifest(materials.manifest, zone, materials.encoding) if materials.manifest else None
        )
        self._moodle = (
            MoodleSite(settings.moodle, settings.decks, settings.data_dir, zone)
            if settings.moodle.url
            else None
        )

    def discover(self) -> tuple[list[CourseSource], list[str]]:
        """The courses, and a message for each place that could not be looked at. May block.

        A place's courses are absent while it has a message, which does not mean that they were deleted.
        """
        problems: list[str] = []
        found = [*self._in_folders(problems), *self._in_moodle_and_manifest(problems)]
        sources: dict[str, CourseSource] = {
            one.origin: SourceWithOverrides(one, self._rules) for one in found
        }
        return list(sources.values()), problems

    def close(self) -> None:
        if self._moodle:
            self._moodle.close()

    def _in_folders(self, problems: list[str]) -> list[FolderSource]:
        materials, zone = self._settings.materials, self._settings.time_zone
        paths = list(materials.folders)
        for root in materials.roots:
            paths += _looked_at(partial(course_folders, root), problems) or []
        self._folders = {p: self._folders.get(p) or FolderSource(p, zone, materials.encoding) for p in paths}
        return list(self._folders.values())

    def _in_moodle_and_manifest(self, problems: list[str]) -> list[CourseSource]:
        """A manifest's course that is a Moodle course, by number or address, adds its decks to that one."""
        listed = _looked_at(self._manifest.courses, problems) if self._manifest else []
        in_moodle = _looked_at(self._moodle.courses, problems) if self._moodle else []
        courses: dict[str, CourseSource] = {source.origin: source for source in in_moodle or ()}
        if self._manifest and listed is None:
            # Any of them may have decks in the manifest, and must not be listed without.
            return [JoinedSource(one, ManifestSource(self._manifest, one.origin)) for one in courses.values()]
        for source in listed or ():
            address = self._moodle_address(source.name)
            if address in courses:
                courses[address] = JoinedSource(courses[address], source)
            elif address is None or in_moodle is not None:
                courses[source.origin] = source
        return list(courses.values())

    def _moodle_address(self, name: str) -> str | None:
        prefix = f"{self._settings.moodle.url}/course/view.php?id="
        number = name.removeprefix(prefix)
        return prefix + number if self._moodle and number.isdigit() else None


def _looked_at(place: Callable[[], list[T]], problems: list[str]) -> list[T] | None:
    try:
        return place()
    except LectorError as error:
        problems.append(str(error))
        return None
