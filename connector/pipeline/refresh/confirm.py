"""Asks Moodle about the courses that people have open, apart from any download or model run."""

from lector.adapters.moodle.site import MoodleSite
from lector.connector.config.settings import Settings
from lector.connector.pipeline.refresh import scans
from lector.connector.pipeline.refresh.course_rows import save_access
from lector.connector.store import confirmations
from lector.connector.store.database import Store
from lector.connector.store.shared_state import SharedCounter, advance
from lector.scoring.errors import LectorError
from lector.scoring.reading.events import SECOND

_RETRY_S = 60


class Confirmer:
    """Confirms a course every `materials.refresh_s` seconds while people visit it. It is for any thread."""

    def __init__(self, store: Store, settings: Settings, site: MoodleSite) -> None:
        self._store = store
        self._site = site
        self._period_s = settings.materials.refresh_s

    def claim_due(self) -> dict[int, str]:
        """Return the origin of each course that is due, by number. Other workers leave these alone."""
        now_us, period_us = self._store.clock(), int(self._period_s * SECOND)
        tried_us = now_us - min(period_us, _RETRY_S * SECOND)
        with self._store.read() as db:
            # Visits are recorded once a period, so the last one may be a period later than it seems.
            due = confirmations.due_courses(db, now_us - 2 * period_us, now_us - period_us, tried_us)
        return {course: origin for course, origin in due.items() if self._claim(course, tried_us, now_us)}

    def _claim(self, course: int, tried_us: int, now_us: int) -> bool:
        # One row at a time, so that this cannot deadlock with a refresh that updates many.
        with self._store.write() as db:
            return confirmations.claim(db, course, tried_us, now_us)

    def confirm(self, course: int, origin: str) -> None:
        """Store who may see what now, and ask for a refresh if activities changed. Raises LectorError."""
        try:
            sources = {source.origin: source for source in self._site.courses(self._period_s)}
            if origin not in sources:
                raise LectorError(
                    "Moodle no longer lists this course for moodle.courses or moodle.categories."
                )
            listing = sources[origin].confirm()
        except LectorError as error:
            with self._store.write() as db:
                scans.save_error(db, origin, str(error))
            raise LectorError(f"{origin}: {error}") from None
        assert listing.confirmation
        with self._store.write() as db:
            last = scans.last_scans(db, origin).get(origin, scans.LastScan()).confirmation
            if last and last.digest == listing.confirmation.digest:
                confirmations.save_repeated(db, {origin: listing.confirmation})
                return
        with self._store.write(exclusive=True) as db:
            save_access(db, course, listing)
            scans.expire(db, course)
            if sources[origin].awaits_listing:
                advance(db, SharedCounter.MATERIALS_CHANGED)
