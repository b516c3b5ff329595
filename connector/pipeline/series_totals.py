"""Sums slide times by topic or by unit."""

from collections.abc import Callable, Iterable, Mapping

from lector.connector.store.course_cache import CourseCache
from lector.connector.store.rows import SeriesKey, SlideKey, SlideTotal, TopicTotal
from lector.scoring.reading.allocation import share
from lector.scoring.reading.versions import DeckVersion

_SlideTimes = Mapping[SlideKey, SlideTotal]


def totals_by_topic(
    deck_version: Callable[[int, int], DeckVersion], slides: _SlideTimes
) -> dict[SeriesKey, TopicTotal]:
    return _totals(
        slides,
        lambda at, time_us: share(time_us, deck_version(at.deck, at.version).weights.get(at.slide, ())),
    )


def totals_by_unit(cache: CourseCache, slides: _SlideTimes) -> dict[SeriesKey, TopicTotal]:
    return _totals(
        slides, lambda at, time_us: [(-cache.units(at.course).of(at.deck, at.version, at.slide), time_us)]
    )


def _totals(
    slides: _SlideTimes, parts: Callable[[SlideKey, int], Iterable[tuple[int, int]]]
) -> dict[SeriesKey, TopicTotal]:
    """Sum slide times by series. `parts` divides a slide's time among the `topic`s of their keys."""
    totals: dict[SeriesKey, TopicTotal] = {}
    for at, slide in slides.items():
        for topic, part in parts(at, slide.time_us):
            key = SeriesKey(at.course, at.day, at.learner, topic, at.in_class)
            earlier = totals.get(key)
            if earlier is None:
                totals[key] = TopicTotal(part, slide.end_us, at.version)
            elif earlier.end_us < slide.end_us:
                totals[key] = TopicTotal(earlier.time_us + part, slide.end_us, at.version)
            else:
                totals[key] = TopicTotal(earlier.time_us + part, earlier.end_us, earlier.version)
    return totals
