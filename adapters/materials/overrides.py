"""Lays course descriptions and the site's timetable over what a course source lists."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date

from lector.adapters.materials.base import CourseSource, DeckFile, ListedCourse, Listing
from lector.adapters.materials.course_config import CourseDescription, DeckDescription
from lector.adapters.materials.files import course_id, display_name
from lector.adapters.materials.lectures import LectureSpan, Timetable, merged, span, weekly_spans
from lector.adapters.materials.settings import MaterialSettings
from lector.scoring.calendar import Calendar
from lector.scoring.errors import UsageError


class SiteOverrides:
    """Applies the overrides and the timetable of the settings to any course."""

    def __init__(self, settings: MaterialSettings) -> None:
        self._overrides = {
            course_id(name): (name, described) for name, described in settings.overrides.items()
        }
        self._timetable = Timetable(settings.timetable, settings.encoding) if settings.timetable else None
        self._ids: dict[str, tuple[str, ...]] = {}

    def apply(self, listing: Listing, origin: str) -> Listing:
        """Return the listing with its overrides and timetable. Raises LectorError if either does not fit."""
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


def _keeping_id(course: ListedCourse) -> ListedCourse:
    """Keep the source's id among the further ids: statements use it whatever id an override gives."""
    return replace(course, ids=(course.id, *course.ids))


@dataclass(frozen=True, slots=True)
class SourceWithOverrides:
    """A course source whose listings have the site's overrides applied."""

    source: CourseSource
    overrides: SiteOverrides

    @property
    def origin(self) -> str:
        return self.source.origin

    @property
    def last_day(self) -> date | None:
        return self.overrides.last_day(self.source)

    def listing(self) -> Listing:
        return self.overrides.apply(self.source.listing(), self.origin)


def describe_course(course: ListedCourse, description: CourseDescription, where: str) -> ListedCourse:
    """Apply a description: ids and lectures are added, the rest replaces. `where` begins error messages."""
    try:
        calendar = _calendar(course.calendar, description)
    except ValueError as error:
        raise UsageError(f"{where}: {error}.") from None
    main_id = description.id or course.id
    return ListedCourse(
        id=main_id,
        title=description.title or course.title,
        calendar=calendar,
        language=description.language or course.language,
        ids=tuple(one for one in dict.fromkeys((*course.ids, *description.ids)) if one != main_id),
        topics=course.topics.model_copy(update=dict(description.topics or {})),
    )


def describe_decks(listing: Listing, description: CourseDescription, where: str) -> Listing:
    """Apply the decks' descriptions. Each names a file, with or without its extension, or an id."""
    decks = [replace(deck, markdown=description.markdown or deck.markdown) for deck in listing.decks]
    warnings, units = list(listing.warnings), dict(listing.course.topics.units)
    for name, described in description.decks.items():
        places = [index for index, deck in enumerate(listing.decks) if _is_named(deck, display_name(name))]
        if len(places) == 1:
            decks[places[0]] = _deck(decks[places[0]], described)
            if described.units:
                units[decks[places[0]].key] = described.units
        else:
            names = ", ".join(decks[index].name for index in places or range(len(decks))) or "none"
            problem = "names several decks:" if places else "names no deck. The decks are"
            warnings.append(f'{where}: decks."{name}" {problem} {names}.')
    course = replace(listing.course, topics=listing.course.topics.model_copy(update={"units": units}))
    return replace(listing, course=course, decks=tuple(decks), warnings=tuple(warnings))


def _is_named(deck: DeckFile, name: str) -> bool:
    return name == deck.name or name in deck.ids or name == deck.name.rpartition(".")[0]


def _deck(deck: DeckFile, description: DeckDescription) -> DeckFile:
    ids = tuple(dict.fromkeys((*deck.ids, *description.ids)))
    return replace(
        deck,
        ids=ids,
        page_ids=description.chapters or deck.page_ids,
        markdown=description.markdown or deck.markdown,
    )


def _calendar(calendar: Calendar, description: CourseDescription) -> Calendar:
    first_day = description.first_day or calendar.first_day
    last_day = description.last_day or calendar.last_day
    if first_day and last_day and last_day < first_day:
        raise ValueError(f"the last day, {last_day}, is before the first, {first_day}")
    days = Calendar(description.time_zone or calendar.time_zone, first_day, last_day)
    return replace(days, lectures=merged((*calendar.lectures, *_lectures(days, description))))


def _lectures(days: Calendar, description: CourseDescription) -> Iterator[LectureSpan]:
    for lecture in description.lectures:
        yield span(lecture.start, lecture.end, days.time_zone)
    for weekly in description.weekly:
        if not (days.first_day and days.last_day):
            raise ValueError("`weekly` lectures need a `first_day` and a `last_day`")
        yield from weekly_spans(weekly, days.first_day, days.last_day, days.time_zone)
