"""The entry point of the refresh stage."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from lector.adapters.materials.base import CourseSource, Listing
from lector.connector.pipeline.refresh import scans
from lector.connector.pipeline.refresh.scans import LastScan, Scan
from lector.connector.pipeline.refresh.update import CourseUpdate, Updater
from lector.connector.store.database import StoreError
from lector.connector.store.locks import job_lock
from lector.connector.store.queries.unmatched import unmatched_materials
from lector.scoring.calendar import from_us
from lector.scoring.errors import LectorError
from lector.scoring.reading.events import DAY, SECOND
from lector.scoring.reading.matching import deck_names, material_name

_LEASE_POLL_S = 0.5


@dataclass(frozen=True, slots=True)
class RefreshFailure:
    """The course at this origin keeps its last good matrix."""

    origin: str
    error: LectorError


class Refresher:
    """For one thread."""

    def __init__(self, updater: Updater) -> None:
        self._updater = updater
        self._store = updater.store
        self._settings = scans.settings_text(updater.settings)
        self._updated: set[str] = set()

    def refresh(
        self, sources: Sequence[CourseSource], *, forced: bool
    ) -> Iterator[CourseUpdate | RefreshFailure | None]:
        """Look at the courses that are due, then update those that changed, the most urgent first.

        Yields None after each look, so that the caller can stop anywhere. Raises StoreError.
        """
        with self._store.read() as db:
            seen = scans.last_scans(db)
        present = {source.origin for source in sources}
        homes = {was.course: origin for origin, was in seen.items() if was.course and origin in present}
        unchanged: list[Scan] = []
        changed: list[tuple[CourseSource, Scan]] = []
        for source in sources:
            was = seen.get(source.origin, LastScan())
            if not self._is_due(source, was, forced):
                continue
            try:
                look = self._look(source, was)
                _claim_id(homes, look)
            except LectorError as error:
                yield self._failed(source, error)
                continue
            if self._is_current(look, was):
                unchanged.append(look)
            else:
                changed.append((source, look))
            yield None
        with self._store.write() as db:
            scans.save_unchanged(db, unchanged)
        for source, look in self._by_urgency(changed, seen):
            yield self._update(source, look.listing.course.id)

    def _is_due(self, source: CourseSource, was: LastScan, forced: bool) -> bool:
        if not self._updater.live or was.fingerprint is None or was.seen_us is None:
            return True
        age_us = self._store.clock() - was.seen_us
        if _has_ended(source, self._store.clock()):
            return age_us > DAY
        # Another worker may just have looked.
        return forced or age_us > self._updater.settings.materials.refresh_s * SECOND / 2

    def _look(self, source: CourseSource, was: LastScan) -> Scan:
        time_us = self._store.clock()
        listing = source.listing()
        mark = scans.fingerprint(listing, self._settings, was.teacher_choices)
        return Scan(source.origin, listing, time_us, mark)

    def _is_current(self, look: Scan, was: LastScan) -> bool:
        """An unreadable deck gets another try in each process: the machine may have been at fault."""
        return look.fingerprint == was.fingerprint and (not was.warned or look.origin in self._updated)

    def _by_urgency(
        self, changed: list[tuple[CourseSource, Scan]], seen: Mapping[str, LastScan]
    ) -> list[tuple[CourseSource, Scan]]:
        if len(changed) < 2:
            return changed
        with self._store.read() as db:
            waiting = unmatched_materials(db).values()
        wanted = {(one.course, name) for one in waiting for name in (one.id, material_name(one.id))}

        def urgency(change: tuple[CourseSource, Scan]) -> tuple[bool, bool, bool]:
            source, look = change
            failed = seen.get(source.origin, LastScan()).error is not None
            return failed, wanted.isdisjoint(_namings(look.listing)), _has_ended(source, self._store.clock())

        return sorted(changed, key=urgency)

    def _update(self, source: CourseSource, course: str) -> CourseUpdate | RefreshFailure | None:
        while True:
            with job_lock(self._store, "refresh", course) as held:
                if held:
                    return self._update_leased(source)
            if self._updater.live:
                return None
            time.sleep(_LEASE_POLL_S)

    def _update_leased(self, source: CourseSource) -> CourseUpdate | RefreshFailure | None:
        """The first look may be old by now, and another worker may have done the work."""
        with self._store.read() as db:
            was = scans.last_scans(db, source.origin).get(source.origin, LastScan())
        try:
            look = self._look(source, was)
            update = None if self._is_current(look, was) else self._updater.update(look)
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


def _claim_id(homes: dict[str, str], look: Scan) -> None:
    course = look.listing.course.id
    if (home := homes.setdefault(course, look.origin)) != look.origin:
        raise LectorError(f"the course id {course} is that of {home} too; give one of them another `id`")


def _has_ended(source: CourseSource, now_us: int) -> bool:
    last_day = source.last_day
    return last_day is not None and last_day < from_us(now_us - DAY).date()


def _namings(listing: Listing) -> Iterator[tuple[str, str]]:
    """Each (course, material) by which a statement could name one of these decks."""
    for deck in listing.decks:
        for name in (*deck.ids, *deck_names(deck.name)):
            yield from ((course, name) for course in ("", listing.course.id, *listing.course.ids))
