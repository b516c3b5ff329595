"""Attributes each visit to a course, slide, matrix version and day."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from lector.connector.store.course_cache import CourseCache
from lector.connector.store.days import day_number, in_class_number
from lector.connector.store.rows import ReadingKey, ReadingTotal, SlideKey, SlideTotal
from lector.scoring.reading.events import DAY, Material
from lector.scoring.reading.versions import unknown_slide
from lector.scoring.reading.visit import Visit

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
    pages: dict[int, SlideTotal] = field(default_factory=dict)


class SlideTimeBuilder:
    """Collects the rows of `readings` and `slide_times`, learner by learner."""

    def __init__(self, cache: CourseCache, teachers: Collection[tuple[int, int]]) -> None:
        self._cache = cache
        self._teachers = teachers
        self.readings: dict[ReadingKey, ReadingTotal] = {}
        self.slide_times: dict[SlideKey, SlideTotal] = {}

    def add(
        self, learner: int, visits: Iterable[Visit], days: set[int], numbers: dict[Material, int]
    ) -> None:
        """Add the parts of these visits, given in time order, that fall on these UTC days."""
        current: dict[Material, _Segment] = {}
        segments: list[tuple[Material, _Segment]] = []
        for visit in visits:
            material, page, start, begun = visit.material, visit.page, visit.start_us, 1
            while page is not None and start < visit.end_us:
                segment = current.get(material)
                if segment is None or start >= segment.until_us:
                    segment = current[material] = self._segment(material, start)
                    segments.append((material, segment))
                end = visit.end_us if visit.end_us < segment.until_us else segment.until_us
                total, earlier = SlideTotal(end - start, begun, end), segment.pages.get(page)
                segment.pages[page] = total if earlier is None else earlier + total
                start, begun = end, 0
        for material, segment in segments:
            if segment.utc_day in days:
                self._gather(learner, numbers[material], segment)

    def _segment(self, material: Material, time_us: int) -> _Segment:
        utc_day = time_us // DAY
        matches, until = self._cache.index.match(material, time_us)
        until = min(until, (utc_day + 1) * DAY)
        if len(matches) != 1:
            return _Segment(until, utc_day, day=utc_day)
        deck, read_as = matches[0].deck, matches[0].version
        counted_as = self._cache.history(deck.course.number).counted_as(read_as)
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
            self._cache.deck_version(deck.number, read_as.number).pages(material),
        )

    def _gather(self, learner: int, material: int, at: _Segment) -> None:
        reading = ReadingKey(at.utc_day, learner, material, at.course, at.day)
        time_us = sum([total.time_us for total in at.pages.values()])
        so_far = self.readings.get(reading)
        self.readings[reading] = ReadingTotal(int(at.named), time_us + (so_far.time_us if so_far else 0))
        if at.course == UNMATCHED or (at.course, learner) in self._teachers:
            return
        for page, total in at.pages.items():
            slide = at.slides.get(page) or unknown_slide(page)
            key = SlideKey(at.course, at.day, learner, at.utc_day, at.deck, slide, at.in_class, at.version)
            earlier = self.slide_times.get(key)
            self.slide_times[key] = total if earlier is None else earlier + total
