"""Counts READ events, in which a reader itself reports a stay that has just ended."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from lector.scoring.reading.events import Event, Material
from lector.scoring.reading.visit import Visit

_Span = tuple[int, int]
_Page = tuple[Material, int]


def with_reported_stays(from_gaps: Sequence[Visit], reads: Iterable[Event], limit_us: int) -> list[Visit]:
    """Put the reported stays in place of what the gaps say of the same seconds. Returns visits in order.

    A stay counts for at most `limit_us`. Where two overlap, the one that ended first keeps its seconds.
    """
    taken: list[_Span] = []
    found: list[Visit] = []
    for span, pages in _stays(reads, limit_us):
        found += _shared(_take(span, taken), pages)
    found += _outside(from_gaps, taken)
    return list(_joined(sorted(found, key=lambda visit: visit.start_us)))


def _stays(reads: Iterable[Event], limit_us: int) -> Iterator[tuple[_Span, list[_Page]]]:
    """Yield each span with its pages, by end and then shortest first. Reports of one span are one stay."""
    stays: dict[_Span, dict[tuple[str, int], Material]] = defaultdict(dict)
    # Of copies that differ only in what they say of the material, the one that names a course comes first.
    for read in sorted(reads, key=_default_order):
        assert read.material
        ends = [page for page in (read.left, read.shown) if page is not None]
        if ends and read.duration_us:
            pages = stays[read.time_us - min(read.duration_us, limit_us), read.time_us]
            for page in range(min(ends), max(ends) + 1):
                pages.setdefault((read.material.id, page), read.material)
    for span in sorted(stays, key=lambda span: (span[1], -span[0])):
        yield span, [(stays[span][id, page], page) for id, page in sorted(stays[span])]


def _default_order(read: Event) -> tuple[bool, str, str]:
    assert read.material
    return not read.material.course, read.material.course, read.material.revision


def _take(span: _Span, taken: list[_Span]) -> list[_Span]:
    """Add a span to those taken, none of which ends later. Returns the parts of it that were free."""
    start, end = span
    free, until = [], end
    while taken and taken[-1][1] >= start:
        other_start, other_end = taken.pop()
        free.append((other_end, until))
        until = other_start
    free.append((start, until))
    taken.append((min(start, until), end))
    return [(first, last) for first, last in reversed(free) if first < last]


def _shared(spans: Sequence[_Span], pages: Sequence[_Page]) -> Iterator[Visit]:
    """Give the pages equal parts of these spans, one page after the other."""
    total = sum(end - start for start, end in spans)
    remaining = list(reversed(spans))
    for place, (material, page) in enumerate(pages):
        share = total * (place + 1) // len(pages) - total * place // len(pages)
        while share:
            start, end = remaining.pop()
            if (until := min(end, start + share)) < end:
                remaining.append((until, end))
            share -= until - start
            yield Visit(material, page, start, until)


def _outside(visits: Iterable[Visit], taken: Sequence[_Span]) -> Iterator[Visit]:
    """Yield the parts of these visits that lie in none of the spans. Both are in time order."""
    ahead = list(reversed(taken))
    for visit in visits:
        start = visit.start_us
        while start < visit.end_us:
            while ahead and ahead[-1][1] <= start:
                ahead.pop()
            stop, resume = ahead[-1] if ahead else (visit.end_us, visit.end_us)
            if start < stop:
                yield Visit(visit.material, visit.page, start, min(stop, visit.end_us))
            start = resume


def _joined(visits: Iterable[Visit]) -> Iterator[Visit]:
    """Join each visit to the one before it, if it goes on with the same page."""
    current: Visit | None = None
    for visit in visits:
        goes_on = (visit.material, visit.page, visit.start_us)
        if current and (current.material, current.page, current.end_us) == goes_on:
            current.end_us = visit.end_us
            continue
        if current:
            yield current
        current = visit
    if current:
        yield current
