"""The entry point of the refresh stage."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from lector.adapters.materials.base import CourseSource, Listing
from lector.connector.pipeline.refresh import scans
from lector.connector.pipeline.refresh.course_rows import save_access
from lector.connector.pipeline.refresh.first_units import add_first_units
from lector.connector.pipeline.refresh.scans import LastScan, Scan
from lector.connector.pipeline.refresh.update import CourseUpdate, Updater
from lector.connector.store.database import StoreError
from lector.connector.store.locks import job_lock
from lector.connector.store.outlines import courses_without_units
from lector.connector.store.queries.courses import all_courses
from lector.connector.store.queries.unmatched import unmatched_materials
from lector.scoring.calendar import from_us
from lector.scoring.errors import LectorError
from lector.scoring.reading.events import DAY, SECOND
from lector.scoring.reading.matching import deck_names, material_name

_LOCK_POLL_S = 0.5


@dataclass(frozen=True, slots=True)
class RefreshFailure:
    """A course source that failed. Its course keeps its last good matrix."""

    origin: str
    error: LectorError


class Refresher:
    """Scans course sources, and updates the courses that changed. It is for one thread."""

    def __init__(self, updater: Updater) -> None:
        self._updater = updater
        self._store = updater.store
        self._settings = scans.settings_text(updater.settings)
        self._updated: set[str] = set()

    def refresh(
        self, sources: Sequence[CourseSource], *, forced: bool
    ) -> Iterator[CourseUpdate | RefreshFailure | None]:
        """Scan the sources that are due, then update the courses that changed, the most urgent first.

        Yields None after each scan, so that the caller can stop anywhere. Raises StoreError.
        """
        with self._store.read() as db:
            seen = scans.last_scans(db)
        present = {source.origin for source in sources}
        origins_by_course = {
            last.course: origin for origin, last in seen.items() if last.course and origin in present
        }
        unchanged: list[Scan] = []
        changed: list[tuple[CourseSource, Scan]] = []
        for source in sources:
            last = seen.get(source.origin, LastScan())
            if not self._is_due(source, last, forced):
                continue
            try:
                scan = self._scan(source, last)
                _claim_id(origins_by_course, scan)
            except LectorError as error:
                yield self._failed(source, error)
                continue
            if self._is_current(scan, last):
                unchanged.append(scan)
            elif self._save_access(scan, last):
                changed.append((source, scan))
            yield None
        with self._store.write() as db:
            scans.save_unchanged(db, unchanged)
        for source, scan in self._by_urgency(changed, seen):
            yield self._update(source, scan.listing.course.id)
        yield from self._add_first_units()

    def _add_first_units(self) -> Iterator[RefreshFailure | None]:
        """Give units to the courses of an earlier release, even if they have ended or have no source."""
        with self._store.read() as db:
            lacking = courses_without_units(db)
            courses = [course for course in all_courses(db) if course.number in lacking] if lacking else []
        for course in courses:
            try:
                with self._course_lock(course.id) as locked:
                    if locked:
                        add_first_units(
                            self._store, self._updater.settings, self._updater.model, course.number
                        )
                yield None
            except StoreError:
                raise
            except LectorError as error:
                yield RefreshFailure(course.id, error)

    def _is_due(self, source: CourseSource, last: LastScan, forced: bool) -> bool:
        if not self._updater.live or last.error or last.fingerprint is None or last.seen_us is None:
            return True
        age_us = self._store.clock() - last.seen_us
        if _has_ended(source, self._store.clock()):
            return age_us > DAY
        # Another worker may just have scanned it.
        return forced or age_us > self._updater.settings.materials.refresh_s * SECOND / 2

    def _scan(self, source: CourseSource, last: LastScan) -> Scan:
        time_us = self._store.clock()
        listing = source.listing()
        digest = scans.fingerprint(listing, self._settings, last.teacher_choices)
        return Scan(source.origin, listing, time_us, digest)

    def _is_current(self, scan: Scan, last: LastScan) -> bool:
        """Check that nothing changed. Each process retries an unreadable deck once, in case of bad luck."""
        return scan.fingerprint == last.fingerprint and (not last.warned or scan.origin in self._updated)

    def _save_access(self, scan: Scan, last: LastScan) -> bool:
        """Store who may see what ahead of the slow work. Returns False if another scan has overtaken this."""
        if last.number is None or last.course != scan.listing.course.id:
            return True
        with self._store.write(exclusive=True) as db:
            if saved := save_access(db, last.number, scan.listing):
                scans.expire(db, last.number)
        return saved or not self._updater.live

    def _by_urgency(
        self, changed: list[tuple[CourseSource, Scan]], seen: Mapping[str, LastScan]
    ) -> list[tuple[CourseSource, Scan]]:
        if len(changed) < 2:
            return changed
        with self._store.read() as db:
            unmatched = unmatched_materials(db).values()
        wanted = {(one.course, name) for one in unmatched for name in (one.id, material_name(one.id))}

        def urgency(change: tuple[CourseSource, Scan]) -> tuple[bool, bool, bool]:
            source, scan = change
            failed = seen.get(source.origin, LastScan()).error is not None
            return failed, wanted.isdisjoint(_namings(scan.listing)), _has_ended(source, self._store.clock())

        return sorted(changed, key=urgency)

    def _update(self, source: CourseSource, course: str) -> CourseUpdate | RefreshFailure | None:
        with self._course_lock(course) as locked:
            return self._update_locked(source) if locked else None

    @contextmanager
    def _course_lock(self, course: str) -> Iterator[bool]:
        """Take a course's job lock. A command waits for it; the service leaves the course to its holder."""
        while True:
            with job_lock(self._store, "refresh", course) as locked:
                if locked or self._updater.live:
                    yield locked
                    return
            time.sleep(_LOCK_POLL_S)

    def _update_locked(self, source: CourseSource) -> CourseUpdate | RefreshFailure | None:
        """Scan again and update: the first scan may be old, and another worker may have done the work."""
        with self._store.read() as db:
            last = scans.last_scans(db, source.origin).get(source.origin, LastScan())
        try:
            scan = self._scan(source, last)
            wanted = not self._is_current(scan, last) and self._save_access(scan, last)
            update = self._updater.update(scan) if wanted else None
        except StoreError:
            raise
        except LectorError as error:
            return self._failed(source, error)
        self._updated.add(source.origin)
        return update

    def _failed(self, source: CourseSource, error: LectorError) -> RefreshFailure:
        with self._store.write() as db:
            scans.save_error(db, source.origin, str(error))
        return RefreshFailure(source.origin, error)


def _claim_id(origins_by_course: dict[str, str], scan: Scan) -> None:
    course = scan.listing.course.id
    if (home := origins_by_course.setdefault(course, scan.origin)) != scan.origin:
        raise LectorError(f"the course id {course} is that of {home} too; give one of them another `id`")


def _has_ended(source: CourseSource, now_us: int) -> bool:
    last_day = source.last_day
    return last_day is not None and last_day < from_us(now_us - DAY).date()


def _namings(listing: Listing) -> Iterator[tuple[str, str]]:
    """Yield each (course, material) by which a statement could name one of these decks."""
    for deck in listing.decks:
        for name in (*deck.ids, *deck_names(deck.name)):
            yield from ((course, name) for course in ("", listing.course.id, *listing.course.ids))
