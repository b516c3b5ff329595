"""The courses as their sources list them now, so that a corrected setting shows at once."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date

from lector.adapters.documents.formats import SUFFIXES
from lector.adapters.materials.base import CourseSource, DeckFile, Listing
from lector.adapters.materials.lectures import Timetable
from lector.adapters.materials.settings import MaterialSettings
from lector.adapters.xapi.outgoing.reader_events import deck_iri
from lector.connector.admin.doctor.findings import Finding
from lector.scoring.errors import LectorError
from lector.scoring.reading.matching import DeckIndex, KnownCourse, KnownDeck
from lector.scoring.reading.versions import DeckCapabilities, MatrixVersion, VersionHistory

# Listing a platform's course fetches its decks and its roster.
_REMOTE_COURSES = 20


@dataclass(slots=True)
class Materials:
    """Courses are numbered by their place in `listings`, and decks by theirs in `files`."""

    listings: list[Listing] = field(default_factory=list)
    files: list[DeckFile] = field(default_factory=list)
    decks: list[KnownDeck] = field(default_factory=list)
    _histories: list[VersionHistory] = field(default_factory=list)

    def add(self, listing: Listing) -> None:
        course = listing.course
        known = KnownCourse(len(self.listings), (course.id, *course.ids), course.calendar)
        holdings = {}
        for file in listing.decks:
            labels = tuple(label for label, _ in file.revisions if label)
            holdings[len(self.files)] = DeckCapabilities(True, bool(file.page_ids), labels)
            ids = (*file.ids, deck_iri(course.id, file.key))
            self.decks.append(KnownDeck(len(self.files), known, file.name, ids))
            self.files.append(file)
        self.listings.append(listing)
        self._histories.append(VersionHistory((MatrixVersion(1, 0, course.calendar, holdings),)))

    def index(self) -> DeckIndex:
        return DeckIndex(self.decks, self._histories.__getitem__)


def check_materials(
    materials: Materials, sources: Sequence[CourseSource], named: Collection[str], today: date
) -> Iterator[Finding]:
    """List the courses into `materials`. From platforms it takes those in the sample, and a few others."""
    remote = [source for source in sources if source.origin.startswith(("http://", "https://"))]
    remote.sort(key=lambda source: (source.origin not in named, (source.last_day or date.max) < today))
    skipped = {source.origin for source in remote[_REMOTE_COURSES:]}.difference(named)
    for source in sources:
        if source.origin not in skipped:
            yield from _listed(materials, source)
    if materials.listings:
        others = f"; {len(skipped):,} more on platforms were not looked at" * bool(skipped)
        yield Finding(
            "ok", "Courses", f"{len(materials.listings):,}, with {len(materials.files):,} decks{others}"
        )


def check_timetable(
    materials: Materials, sources: Sequence[CourseSource], settings: MaterialSettings
) -> Iterator[Finding]:
    """Warn of rows that match no course. Unless every course was listed, `lector status` must tell."""
    if settings.timetable and len(materials.listings) == len(sources):
        ids = [one for listing in materials.listings for one in (listing.course.id, *listing.course.ids)]
        for warning in Timetable(settings.timetable, settings.encoding).unmatched(ids):
            yield Finding("warning", "Timetable", warning)


def _listed(materials: Materials, source: CourseSource) -> Iterator[Finding]:
    try:
        listing = source.listing()
    except LectorError as error:
        yield Finding("FAILED", "Course", str(error))
        return
    materials.add(listing)
    yield from (Finding("warning", "Course", warning) for warning in listing.warnings)
    if not listing.decks:
        yield Finding("warning", "Course", f"{source.origin} has no decks ({', '.join(SUFFIXES)})")
