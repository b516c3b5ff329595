"""Finds every course that the settings name: in folders, under roots, in the manifest and in Moodle."""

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
    """Return the source of one folder, under the site's time zone, overrides and timetable."""
    source = FolderSource(folder, settings.time_zone, settings.materials.encoding)
    return SourceWithOverrides(source, SiteOverrides(settings.materials))


class CourseSources:
    """Lists the course sources. Keep one for as long as the service runs: it holds clients and caches."""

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
        """Return the course sources, and a message for each root, manifest or site that failed. May block.

        The courses of one that failed are absent, which does not mean that they were deleted.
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
            paths += _listed(partial(course_folders, root), problems) or []
        self._folders = {p: self._folders.get(p) or FolderSource(p, zone, materials.encoding) for p in paths}
        return list(self._folders.values())

    def _in_moodle_and_manifest(self, problems: list[str]) -> list[CourseSource]:
        """List both. A manifest's course that names a Moodle course adds its decks to that one."""
        listed = _listed(self._manifest.courses, problems) if self._manifest else []
        in_moodle = _listed(self._moodle.courses, problems) if self._moodle else []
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


def _listed(list_courses: Callable[[], list[T]], problems: list[str]) -> list[T] | None:
    try:
        return list_courses()
    except LectorError as error:
        problems.append(str(error))
        return None
