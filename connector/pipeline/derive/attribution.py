"""Gives each visit its course, slide, version and day."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from lector.connector.store.bulk import Row
from lector.connector.store.course_cache import CourseCache
from lector.connector.store.days import day_number, in_class_number
from lector.scoring.reading.events import DAY, Material
from lector.scoring.reading.rule import Visit
from lector.scoring.reading.versions import unknown_slide

UNMATCHED = 0
"""The course number of reading that matches no deck, or several."""


@dataclass(slots=True)
class _Segment:
    """Reading of one material for as long as nothing but the page changes."""

    until_us: int
    utc_day: int
    course: int = UNMATCHED
    day: int = 0
    named: bool = False
    deck: int = 0
    in_class: int = 0
    version: int = 0
    slides: dict[int, int] = field(default_factory=dict)
    pages: dict[int, list[int]] = field(default_factory=dict)
    """By page: the time, the visits begun, and the end of the last."""


class SlideTimeBuilder:
    """Rows of `readings` and `slide_times`, by key, gathered learner by learner."""

    def __init__(self, cache: CourseCache, teachers: Collection[tuple[int, int]]) -> None:
        self._catalog = cache
        self._teachers = teachers
        self.readings: dict[Row, Row] = {}
        self.slide_times: dict[Row, Row] = {}

    def add(
        self, learner: int, visits: Iterable[Visit], days: set[int], numbers: dict[Material, int]
    ) -> None:
        """Add the parts of these visits, given in time order, that fall on these UTC days."""
        current: dict[Material, _Segment] = {}
        stretches: list[tuple[Material, _Segment]] = []
        for visit in visits:
            material, page, start, begun = visit.material, visit.page, visit.start_us, 1
            while page is not None and start < visit.end_us:
                stretch = current.get(material)
                if stretch is None or start >= stretch.until_us:
                    stretch = current[material] = self._stretch(material, start)
                    stretches.append((material, stretch))
                end = visit.end_us if visit.end_us < stretch.until_us else stretch.until_us
                so_far = stretch.pages.get(page)
                if so_far is None:
                    stretch.pages[page] = [end - start, begun, end]
                else:
                    so_far[:] = so_far[0] + end - start, so_far[1] + begun, end
                start, begun = end, 0
        for material, stretch in stretches:
            if stretch.utc_day in days:
                self._gather(learner, numbers[material], stretch)

    def _stretch(self, material: Material, time_us: int) -> _Segment:
        utc_day = time_us // DAY
        matches, until = self._catalog.index.match(material, time_us)
        until = min(until, (utc_day + 1) * DAY)
        if len(matches) != 1:
            return _Segment(until, utc_day, day=utc_day)
        deck, read_as = matches[0].deck, matches[0].version
        counted_as = self._catalog.history(deck.course.number).counted_as(read_as)
        day, in_class, changes = counted_as.calendar.period(time_us)
        return _Segment(
            min(until, changes),
            utc_day,
            deck.course.number,
            day_number(day),
            matches[0].named,
            deck.number,
            in_class_number(in_class),
            counted_as.number,
            self._catalog.edition(deck.number, read_as.number).pages(material),
        )

    def _gather(self, learner: int, material: int, at: _Segment) -> None:
        key: Row = (at.utc_day, learner, material, at.course, at.day)
        total = sum([time_us for time_us, _, _ in at.pages.values()])
        self.readings[key] = (int(at.named), total + self.readings.get(key, (0, 0))[1])
        if at.course == UNMATCHED or (at.course, learner) in self._teachers:
            return
        for page, (time_us, visits, end_us) in at.pages.items():
            slide = at.slides.get(page) or unknown_slide(page)
            key = (at.course, at.day, learner, at.utc_day, at.deck, slide, at.in_class, at.version)
            if earlier := self.slide_times.get(key):
                time_us, visits, end_us = time_us + earlier[0], visits + earlier[1], max(end_us, earlier[2])
            self.slide_times[key] = (time_us, visits, end_us)
