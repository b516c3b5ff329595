"""Finds the decks that a class should be reading now, and counts its reading day by day."""

from collections.abc import Mapping
from datetime import date, timedelta
from typing import Literal, NamedTuple

from sqlalchemy import Connection

from lector.connector.analytics.class_times import class_times
from lector.connector.analytics.deck_reading import DeckReading, SlideReading
from lector.connector.analytics.scope import Scope, shared
from lector.connector.store.days import day_date, day_number
from lector.connector.store.queries.matrix import StoredDeck

_RECENT_DAYS, _PLOTTED_DAYS = 7, 28
_OFTEN_SKIPPED, _CLEARLY_MORE = 1 / 3, 0.15


class CurrentDecks(NamedTuple):
    """The decks of the days from `first` to `last`, and why it is these.

    They are those of the week's `section`, or those that `most` of the class opened, or else the one that
    `some` did, more than any other.
    """

    basis: Literal["section", "most", "some"]
    decks: list[StoredDeck]
    first: date
    last: date


class ReadingDay(NamedTuple):
    day: date
    students: int | None
    """How many read, or None for a day still to come."""
    seconds: float
    lecture: bool


class SkippedRun(NamedTuple):
    """Neighbouring slides that many skipped, with the one that the greatest share did."""

    first: SlideReading
    last: SlideReading
    worst: SlideReading


def decks_of_week(scope: Scope, decks: Mapping[int, StoredDeck], day: date) -> CurrentDecks | None:
    """Return the decks in the section whose dates hold this day, if sections have dates and it has any."""
    if not (start := scope.course.calendar.first_day):
        return None
    week = (day - start).days // 7
    found, first = [deck for deck in decks.values() if deck.week == week + 1], start + timedelta(weeks=week)
    return CurrentDecks("section", found, first, first + timedelta(6)) if found else None


def current_decks(
    db: Connection, scope: Scope, decks: Mapping[int, StoredDeck], today: date
) -> CurrentDecks | None:
    """Return this week's decks. If nobody read in the last seven days, take the last seven with reading."""
    if by_section := decks_of_week(scope, decks, today):
        return by_section
    last_days = class_times(db, scope).last_days.of(decks)
    if not (newest := int(last_days.max(initial=0))):
        return None
    last = day_number(today) if newest > day_number(today) - _RECENT_DAYS else newest
    openers = dict(zip(decks, (last_days > last - _RECENT_DAYS).sum(axis=1).tolist(), strict=True))
    days = day_date(last - _RECENT_DAYS + 1), day_date(last)
    if most := [decks[number] for number, count in openers.items() if 2 * count > len(scope.students)]:
        return CurrentDecks("most", most, *days)
    return CurrentDecks("some", [decks[max(openers, key=openers.__getitem__)]], *days)


def skipped_runs(reading: DeckReading) -> list[SkippedRun]:
    """Return the runs of slides that a third of those who got further skipped, the most skipped first.

    In a deck that is skimmed throughout, one run would cover it all. So a slide must also be skipped clearly
    more often than the deck's well-read ones, unless no slide is skipped more often than it.
    """
    if not (shares := sorted(_skipped_share(slide) for slide in reading.slides if slide.passed)):
        return []
    least = max(_OFTEN_SKIPPED, min(shares[len(shares) // 4] + _CLEARLY_MORE, shares[-1]))
    runs: list[list[SlideReading]] = []
    for slide in reading.slides:
        if slide.skipped and _skipped_share(slide) >= least:
            if not runs or runs[-1][-1].page != slide.page - 1:
                runs.append([])
            runs[-1].append(slide)
    runs.sort(key=lambda run: -sum(slide.skipped for slide in run))
    return [SkippedRun(run[0], run[-1], max(run, key=_skipped_share)) for run in runs]


def _skipped_share(slide: SlideReading) -> float:
    return slide.skipped / slide.passed


@shared
def reading_days(db: Connection, scope: Scope, today: date) -> list[ReadingDay]:
    """Return the last four weeks, and the days up to a lecture in the coming one.

    If there was no reading in that time, they are the four weeks up to the last reading.
    """
    days, calendar, now = class_times(db, scope).days, scope.course.calendar, day_number(today)
    by_day = {day: seconds for day in days.rows if day <= now and (seconds := days.total([day])).any()}
    if not by_day:
        return []
    lectures = {day_number(calendar.day_of(start_us)) for start_us, _ in calendar.lectures}
    if (last := max(by_day)) > now - _PLOTTED_DAYS:
        last = min((day for day in lectures if now <= day <= now + _RECENT_DAYS), default=now)
    begun = min(*by_day, day_number(calendar.first_day or today), last - _RECENT_DAYS + 1)
    found = []
    for day in range(max(begun, min(last, now) - _PLOTTED_DAYS + 1), last + 1):
        seconds = by_day.get(day, days.total([]))
        students = int((seconds > 0).sum()) if day <= now else None
        found.append(ReadingDay(day_date(day), students, float(seconds.sum()), day in lectures))
    return found
