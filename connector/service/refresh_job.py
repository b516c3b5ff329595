"""The job that refreshes every course that the settings name."""

import time

import structlog

from lector.adapters.materials.base import CourseSource
from lector.connector.pipeline.aliases import apply_aliases
from lector.connector.pipeline.quizzes import match_new_questions
from lector.connector.pipeline.refresh.confirm import Confirmer
from lector.connector.pipeline.refresh.course_sources import CourseSources
from lector.connector.pipeline.refresh.model_process import ModelProcess
from lector.connector.pipeline.refresh.scans import save_problems
from lector.connector.pipeline.refresh.stage import Refresher, RefreshFailure
from lector.connector.pipeline.refresh.update import CourseUpdate, Updater
from lector.connector.pipeline.rematch import rematch_followed
from lector.connector.pipeline.slides.preparer import Preparer
from lector.connector.service.context import ServiceContext
from lector.connector.store.shared_state import SharedCounter, counter
from lector.connector.store.uploads import delete_retired_files
from lector.scoring.errors import LectorError
from lector.scoring.progress import silent

# After building for this long, scan again: a course that is more urgent may have changed meanwhile.
_BUILDING_S = 300
_PREPARING_S = 3600.0

log = structlog.get_logger()


class RefreshJob:
    def __init__(self, context: ServiceContext) -> None:
        self._context = context
        self._sources = CourseSources(context.settings, context.store)
        self.model = ModelProcess(context.settings.cache_dir)
        self._refresher = Refresher(Updater(context.store, context.settings, self.model, silent, live=True))
        self._preparer = Preparer(context.store, context.settings)
        self._prepared = -_PREPARING_S
        self._requests_seen: int | None = None
        self._unfinished = False
        self._warnings: list[str] = []

    def confirmer(self) -> Confirmer | None:
        """Return what confirms Moodle's courses between refreshes, if there is a token."""
        moodle = self._sources.moodle
        return Confirmer(self._context.store, self._context.settings, moodle) if moodle else None

    def is_wanted(self) -> bool:
        """Return whether a refresh should run ahead of its schedule."""
        return self._unfinished or self._requests() != self._requests_seen

    def refresh(self) -> None:
        """Refresh every course. Raises LectorError at the end if a course source could not be scanned."""
        requests = self._requests()
        forced, self._requests_seen, self._unfinished = requests != self._requests_seen, requests, True
        sources, problems = self._sources.discover()
        self._sources.save_followed()
        try:
            if self._context.owns_settings:
                apply_aliases(self._context.store, self._context.settings)
        except LectorError as error:
            problems.append(str(error))
        rematch_followed(self._context.store)
        if self._context.owns_settings:
            self._report(sources, problems)
        building_since = None
        try:
            for result in self._refresher.refresh(sources, forced=forced):
                if not self._context.supervisor.should_continue():
                    return
                _log(result)
                if isinstance(result, CourseUpdate):
                    self._prepare()
                    building_since = building_since or time.monotonic()
                    if time.monotonic() - building_since > _BUILDING_S:
                        return
            for problem in match_new_questions(
                self._context.store, self._context.settings.model, self.model.match
            ):
                if not self._context.supervisor.should_continue():
                    return
                if problem:
                    log.warning(problem)
        finally:
            self.model.stop()
        self._unfinished = False
        if time.monotonic() - self._prepared > _PREPARING_S:
            self._prepare()
        delete_retired_files(self._context.store, self._context.settings)
        if problems:
            raise LectorError(" ".join(problems))

    def close(self) -> None:
        self._preparer.close()
        self._sources.close()

    def _prepare(self) -> None:
        self._prepared = time.monotonic()
        self._preparer.start()

    def _report(self, sources: list[CourseSource], problems: list[str]) -> None:
        """Keep for `lector status` whatever kept courses from being found."""
        warnings = list(self._sources.moodle.warnings) if self._sources.moodle else []
        if warnings != self._warnings:
            for warning in warnings:
                log.warning(warning)
        self._warnings = warnings
        present = None if problems else [one.origin for one in sources]
        save_problems(self._context.store, problems + warnings, present)

    def _requests(self) -> int:
        with self._context.store.read() as db:
            return counter(db, SharedCounter.MATERIALS_CHANGED)


def _log(result: CourseUpdate | RefreshFailure | None) -> None:
    if isinstance(result, RefreshFailure):
        message = "A course could not be refreshed, and keeps its last good matrix"
        log.warning(message, origin=result.origin, problem=str(result.error))
    elif result:
        for warning in result.warnings:
            log.warning(warning, course=result.course)
        if result.new_versions:
            log.info("New matrix", course=result.course, version=result.version)
