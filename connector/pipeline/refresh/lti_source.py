"""Lists what launches bring to a course: its uploads, its roster and, if nothing else lists it, itself."""

from dataclasses import dataclass, replace
from datetime import date

from sqlalchemy import select

from lector.adapters.materials.base import CourseSource, DeckFile, Enrolment, ListedCourse, Listing
from lector.connector.config.settings import Settings
from lector.connector.store.database import Store
from lector.connector.store.launched_courses import StoredLaunch, stored_launches
from lector.connector.store.platforms import platform_client
from lector.connector.store.schema.courses import origins
from lector.connector.store.schema.uploads import launched_courses
from lector.connector.store.uploads import Upload, uploads_at, uploads_folder
from lector.scoring.calendar import Calendar
from lector.scoring.errors import LectorError
from lector.scoring.reading.events import SECOND

COURSE_PAGE = "/course/view.php?id="
_LATEST_US = 7_258_118_400 * SECOND  # The year 2200.
_RETRY_S = 600


def token_course(settings: Settings, address: str) -> str | None:
    """Return Moodle's id of a course, if it is on the site for which there is a token."""
    prefix = f"{settings.moodle.url}{COURSE_PAGE}"
    return address.removeprefix(prefix) if settings.moodle.url and address.startswith(prefix) else None


def is_limited(settings: Settings, address: str) -> bool:
    """Say whether `moodle.courses` and `moodle.categories` decide if this course is followed."""
    return bool(token_course(settings, address) and (settings.moodle.courses or settings.moodle.categories))


@dataclass(frozen=True, slots=True)
class LaunchedSource:
    """A course as its last launch described it, without decks or a roster."""

    origin: str
    title: str
    calendar: Calendar

    @property
    def last_day(self) -> date | None:
        return self.calendar.last_day

    def listing(self) -> Listing:
        return Listing(ListedCourse(self.origin, self.title, self.calendar), ())


def launched_source(launched: StoredLaunch, time_zone: str) -> LaunchedSource:
    first, last = (
        Calendar(time_zone).day_of(time_us) if time_us and 0 < time_us < _LATEST_US else None
        for time_us in (launched.start_us, launched.end_us)
    )
    calendar = Calendar(time_zone, first, None if first and last and last < first else last)
    return LaunchedSource(launched.address, launched.title or launched.address, calendar)


@dataclass(frozen=True, slots=True)
class _FetchedRoster:
    members: tuple[Enrolment, ...] | None = None
    fetched_us: int = 0
    warning: str | None = None
    due_us: int = 0
    request: object = None
    """What the launch said when it was fetched. Any change makes the roster due."""


class PlatformRosters:
    """Caches the rosters from Names and Roles. A failure keeps what is known, and gives a warning."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._settings = store, settings
        self._fetched: dict[str, _FetchedRoster] = {}

    def added_to(self, listing: Listing, launches: list[StoredLaunch]) -> Listing:
        """Give a listing the members of all these courses, if all are known, and any warnings."""
        rosters = [self._current(one) for one in launches]
        warnings = (*listing.warnings, *(roster.warning for roster in rosters if roster.warning))
        if not rosters or any(roster.members is None for roster in rosters):
            return replace(listing, warnings=warnings)
        members = tuple(member for roster in rosters for member in roster.members or ())
        fetched_us = min(roster.fetched_us for roster in rosters)
        return replace(listing, roster=members, roster_us=fetched_us, warnings=warnings)

    def _current(self, launched: StoredLaunch) -> _FetchedRoster:
        last, now_us = self._fetched.get(launched.address, _FetchedRoster()), self._store.clock()
        request = (launched.platform, launched.roster_url, launched.roster_asked_us)
        if not launched.roster_url or (request == last.request and now_us < last.due_us):
            return last
        period_s = self._settings.moodle.roster_refresh_s
        try:
            client = platform_client(self._store, self._settings, launched.platform)
            fetched = _FetchedRoster(client.members(launched.roster_url), now_us)
        except LectorError as error:
            fetched = replace(last, warning=f"The roster could not be fetched: {error}")
            period_s = min(period_s, _RETRY_S)
        fetched = replace(fetched, due_us=now_us + int(period_s * SECOND), request=request)
        self._fetched[launched.address] = fetched
        return fetched


@dataclass(frozen=True, slots=True)
class SourceWithLaunches:
    """A course source with its course's uploads, and with the platform's roster if it has none itself."""

    source: CourseSource
    store: Store
    settings: Settings
    rosters: PlatformRosters
    has_new_uploads: bool
    """It is then scanned as often as a running course, or an upload made during a scan could wait a day."""

    @property
    def origin(self) -> str:
        return self.source.origin

    @property
    def last_day(self) -> date | None:
        return None if self.has_new_uploads else self.source.last_day

    def listing(self) -> Listing:
        listing = self.source.listing()
        same_course = launched_courses.c.course.in_(select(origins.c.course).filter_by(origin=self.origin))
        with self.store.read() as db:
            same_id = launched_courses.c.address.in_((self.origin, listing.course.id))
            launches = stored_launches(db, same_course | same_id)
            uploaded = uploads_at(db, [one.address for one in launches]).values()
        listing = replace(listing, decks=(*listing.decks, *map(self._deck, uploaded)))
        return self.rosters.added_to(listing, launches) if listing.roster is None else listing

    def _deck(self, upload: Upload) -> DeckFile:
        return DeckFile(
            key=upload.key,
            name=upload.name,
            path=uploads_folder(self.settings) / upload.file,
            modified_us=upload.modified_us,
            fingerprint=upload.file,
            ids=(upload.iri,),
            withheld=True,
            withheld_cause="uploaded",
            title=upload.title,
        )
