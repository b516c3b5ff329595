"""A listing with a description laid over it."""

from collections.abc import Iterator
from dataclasses import replace

from lector.adapters.materials.base import Course, DeckFile, Listing
from lector.adapters.materials.course_config import CourseDescription, DeckDescription
from lector.adapters.materials.filenames import shown
from lector.adapters.materials.lectures import Span, merged, span, weekly_spans
from lector.scoring.calendar import Calendar
from lector.scoring.errors import UsageError


def describe_course(course: Course, description: CourseDescription, where: str) -> Course:
    """Ids and lectures add to the course's own; the rest replaces. `where` begins an error's message."""
    try:
        calendar = _calendar(course.calendar, description)
    except ValueError as error:
        raise UsageError(f"{where}: {error}.") from None
    main_id = description.id or course.id
    return Course(
        id=main_id,
        title=description.title or course.title,
        calendar=calendar,
        language=description.language or course.language,
        ids=tuple(one for one in dict.fromkeys((*course.ids, *description.ids)) if one != main_id),
        topics=description.topics or course.topics,
    )


def describe_decks(listing: Listing, description: CourseDescription, where: str) -> Listing:
    """A deck is named by its file, with or without the extension, or by one of its ids."""
    decks, warnings = list(listing.decks), list(listing.warnings)
    for name, described in description.decks.items():
        places = [index for index, deck in enumerate(listing.decks) if _is_named(deck, shown(name))]
        if len(places) == 1:
            decks[places[0]] = _deck(decks[places[0]], described)
        else:
            names = ", ".join(decks[index].name for index in places or range(len(decks))) or "none"
            problem = "names several decks:" if places else "names no deck. The decks are"
            warnings.append(f'{where}: decks."{name}" {problem} {names}.')
    return replace(listing, decks=tuple(decks), warnings=tuple(warnings))


def _is_named(deck: DeckFile, name: str) -> bool:
    return name == deck.name or name in deck.ids or name == deck.name.rpartition(".")[0]


def _deck(deck: DeckFile, description: DeckDescription) -> DeckFile:
    ids = tuple(dict.fromkeys((*deck.ids, *description.ids)))
    return replace(deck, ids=ids, page_ids=description.chapters or deck.page_ids)


def _calendar(calendar: Calendar, description: CourseDescription) -> Calendar:
    first_day = description.first_day or calendar.first_day
    last_day = description.last_day or calendar.last_day
    if first_day and last_day and last_day < first_day:
        raise ValueError(f"the last day, {last_day}, is before the first, {first_day}")
    days = Calendar(description.time_zone or calendar.time_zone, first_day, last_day)
    return replace(days, lectures=merged((*calendar.lectures, *_lectures(days, description))))


def _lectures(days: Calendar, description: CourseDescription) -> Iterator[Span]:
    for lecture in description.lectures:
        yield span(lecture.start, lecture.end, days.time_zone)
    for weekly in description.weekly:
        if not (days.first_day and days.last_day):
            raise ValueError("`weekly` lectures need a `first_day` and a `last_day`")
        yield from weekly_spans(weekly, days.first_day, days.last_day, days.time_zone)
