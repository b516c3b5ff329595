"""Finds every course: in folders, under roots, in the manifest, in Moodle, and those set up by a launch."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from lector.adapters.materials.base import CourseSource, JoinedSource
from lector.adapters.materials.folder import FolderSource, course_folders
from lector.adapters.materials.manifest import Manifest, ManifestSource
from lector.adapters.materials.overrides import SiteOverrides, SourceWithOverrides
from lector.adapters.moodle.course import MoodleSource
from lector.adapters.moodle.site import MoodleSite
from lector.connector.config.clock import system_clock
from lector.connector.config.settings import Settings
from lector.connector.pipeline.refresh import following
from lector.connector.pipeline.refresh.lti_source import PlatformRosters, SourceWithLaunches, launched_source
from lector.connector.pipeline.refresh.scans import last_scans
from lector.connector.store.database import Store
from lector.connector.store.launched_courses import stored_launches
from lector.scoring.errors import LectorError

T = TypeVar("T")


def folder_source(folder: Path, settings: Settings) -> CourseSource:
    """Return the source of one folder, under the site's time zone, overrides and timetable."""
    source = FolderSource(folder, settings.time_zone, settings.materials.encoding)
    return SourceWithOverrides(source, SiteOverrides(settings.materials))


class CourseSources:
    """Lists the course sources. Keep one for as long as the service runs: it holds clients and caches.

    Without a store it lists only what the settings name, which is enough to check them but not to refresh.
    """

    def __init__(self, settings: Settings, store: Store | None = None, *, read_only: bool = False) -> None:
        materials, zone = settings.materials, settings.time_zone
        self._settings, self._store, self._read_only = settings, store, read_only
        clock = store.clock if store else system_clock
        self._rosters = PlatformRosters(store, settings) if store else None
        self._followed: dict[str, bool] = {}
        self._deleted: set[str] = set()
        self._complete = False
        self._rules = SiteOverrides(materials)
        self._folders: dict[Path, FolderSource] = {}
        self._manifest = (
            Manifest(materials.manifest, zone, materials.encoding) if materials.manifest else None
        )
        self.moodle = (
            MoodleSite(settings.moodle, settings.decks, settings.data_dir, zone, clock)
            if settings.moodle.url
            else None
        )

    def discover(self) -> tuple[list[CourseSource], list[str]]:
        """Return the course sources, and a message for each root, manifest or site that failed. May block.

        The courses of one that failed are absent, which does not mean that they were deleted.
        """
        problems: list[str] = []
        found = [*self._in_folders(problems), *self._in_moodle_and_manifest(problems)]
        self._followed = {one.origin: one.origin not in self._deleted for one in found}
        self._complete = not problems
        if self._store and self._rosters:
            found += self._set_up_by_launches(self._store, found)
            in_use = following.with_new_uploads(self._store)
            found = [
                SourceWithLaunches(one, self._store, self._settings, self._rosters, one.origin in in_use)
                for one in found
            ]
        sources: dict[str, CourseSource] = {
            one.origin: SourceWithOverrides(one, self._rules) for one in found
        }
        return list(sources.values()), problems

    def save_followed(self) -> None:
        """Record what `discover` last found, so that the courses which it no longer finds do not launch."""
        if self._store:
            following.save_followed(self._store, self._settings, self._followed, complete=self._complete)

    def close(self) -> None:
        if self.moodle:
            self.moodle.close()

    def _set_up_by_launches(self, store: Store, named: list[CourseSource]) -> list[CourseSource]:
        """Return the sources of the launched courses that none of the named sources lists."""
        with store.read() as db:
            alone, scans = following.standing_alone(db, self._settings), last_scans(db)
        taken = {one.origin for one in named}
        for one in named if alone else ():
            # A new folder may have taken a launched course's id.
            if isinstance(one, FolderSource) and not (one.origin in scans and scans[one.origin].course):
                with suppress(LectorError):
                    taken.add(one.listing().course.id)
        if not self._read_only:
            following.hand_over(store, [one.address for one in alone if one.address in taken])
        return [launched_source(one, self._settings.time_zone) for one in alone if one.address not in taken]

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
        in_moodle = _listed(self.moodle.courses, problems) if self.moodle else []
        courses: dict[str, CourseSource] = {source.origin: source for source in in_moodle or ()}
        self._forget_old_answers(in_moodle or [])
        self._deleted = {source.origin for source in in_moodle or () if isinstance(source.info, str)}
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

    def _forget_old_answers(self, in_moodle: list[MoodleSource]) -> None:
        """Have Moodle asked again about the courses for which a launch wanted that."""
        if self._store and in_moodle:
            with self._store.read() as db:
                asked_us = {one.address: one.roster_asked_us for one in stored_launches(db)}
            for source in in_moodle:
                source.forget_before(asked_us.get(source.origin) or 0)

    def _moodle_address(self, name: str) -> str | None:
        prefix = f"{self._settings.moodle.url}/course/view.php?id="
        number = name.removeprefix(prefix)
        return prefix + number if self.moodle and number.isdigit() else None


def _listed(list_courses: Callable[[], list[T]], problems: list[str]) -> list[T] | None:
    try:
        return list_courses()
    except LectorError as error:
        problems.append(str(error))
        return None
