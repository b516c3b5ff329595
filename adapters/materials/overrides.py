"""What the site's settings say about every course, wherever it comes from."""

from dataclasses import dataclass, replace
from datetime import date

from lector.adapters.materials.base import Course, CourseSource, Listing
from lector.adapters.materials.course_config import CourseDescription
from lector.adapters.materials.described import describe_course, describe_decks
from lector.adapters.materials.filenames import course_id
from lector.adapters.materials.settings import MaterialSettings
from lector.adapters.materials.timetable import Timetable


class SiteOverrides:
    """The overrides and the timetable."""

    def __init__(self, settings: MaterialSettings) -> None:
        self._overrides = {course_id(name): (name, said) for name, said in settings.overrides.items()}
        self._timetable = Timetable(settings.timetable, settings.encoding) if settings.timetable else None
        self._ids: dict[str, tuple[str, ...]] = {}

    def apply(self, listing: Listing, origin: str) -> Listing:
        """Raises LectorError where an override or the timetable does not fit."""
        self._ids[origin] = (listing.course.id, *listing.course.ids)
        for name, description in self._matching(origin):
            where = f'materials.overrides."{name}"'
            course = describe_course(_keeping_id(listing.course), description, where)
            listing = describe_decks(replace(listing, course=course), description, where)
        if self._timetable:
            return replace(listing, course=self._timetable.add_lectures(listing.course))
        return listing

    def last_day(self, source: CourseSource) -> date | None:
        stated = (description.last_day for _, description in reversed(self._matching(source.origin)))
        return next(filter(None, stated), None) or source.last_day

    def _matching(self, origin: str) -> list[tuple[str, CourseDescription]]:
        # A Moodle course's origin is its id, so its override is known before it is listed.
        names = dict.fromkeys(map(course_id, self._ids.get(origin, (origin,))))
        return [self._overrides[name] for name in names if name in self._overrides]


def _keeping_id(course: Course) -> Course:
    """Statements go on naming a course as its source does, whatever id an override gives it."""
    return replace(course, ids=(course.id, *course.ids))


@dataclass(frozen=True, slots=True)
class SourceWithOverrides:
    """A source whose listings follow the site's rules."""

    source: CourseSource
    rules: SiteOverrides

    @property
    def origin(self) -> str:
        return self.source.origin

    @property
    def last_day(self) -> date | None:
        return self.rules.last_day(self.source)

    def listing(self) -> Listing:
        return self.rules.apply(self.source.listing(), self.origin)
