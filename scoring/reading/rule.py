"""The reading rule, which gives the time between two events to a page. It is the same for all dialects."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

import msgspec
from pydantic import Field

from lector.scoring.reading.events import CLOSE, OPEN, OTHER, READ, SECOND, Event, Material
from lector.scoring.reading.ordering import in_order
from lector.scoring.settings_base import SettingsGroup


class Rule(SettingsGroup):
    idle_limit: float = Field(
        1200, gt=0, le=43_200, description="Seconds without an event after which the learner has left."
    )
    credit_idle: bool = Field(
        False, description="Credit a longer idle gap with the idle limit instead of nothing."
    )
    min_visit: float = Field(0, ge=0, le=3600, description="Drop visits shorter than this many seconds.")

    @property
    def idle_limit_us(self) -> int:
        return round(self.idle_limit * SECOND)


class Visit(msgspec.Struct, gc=False):
    """An unbroken stay on one page. `page` is None where the events do not say which page it was."""

    material: Material
    page: int | None
    start_us: int
    end_us: int


def visits(events: Sequence[Event], rule: Rule) -> list[Visit]:
    """Turn one learner's events into visits, in time order. Event order and repeats change nothing."""
    limit, credit = rule.idle_limit_us, rule.credit_idle
    found: list[Visit] = []
    current: Visit | None = None
    page: int | None
    for a, b in pairwise(_chain(events, limit)):
        before, after, start, end = a.material, b.material, a.time_us, b.time_us
        assert before is not None and after is not None
        interrupted = (a.operation == CLOSE or b.operation == OPEN) and before.id == after.id
        if interrupted or (end - start > limit and not credit):
            current = None
            continue
        if b.left is not None:
            material, page = after, b.left
        elif a.operation != CLOSE:
            material, page = before, a.shown
        else:
            current = None
            continue
        if b.operation == READ and b.duration_us is not None:
            start = max(start, end - min(b.duration_us, limit))
        elif end - start > limit:
            end = start + limit
        if (
            current is not None
            and current.page == page
            and current.end_us == start
            and current.material == material
        ):
            current.end_us = end
        else:
            current = Visit(material, page, start, end)
            found.append(current)
    shortest = max(1, round(rule.min_visit * SECOND))
    return [visit for visit in found if visit.end_us - visit.start_us >= shortest]


def _chain(events: Sequence[Event], idle_limit_us: int) -> Sequence[Event]:
    reading = [event for event in events if event.operation != OTHER]
    ordered = in_order(reading, idle_limit_us)
    if len(reading) == len(events):
        return ordered
    others = sorted((event for event in events if event.operation == OTHER), key=lambda event: event.time_us)
    return list(_with_closings(ordered, others))


def _with_closings(reading: list[Event], others: list[Event]) -> Iterator[Event]:
    """Where a reader has no closing event, add one at the learner's next activity elsewhere."""
    times = [other.time_us for other in others]
    for event, following in zip(reading, [*reading[1:], None], strict=False):
        yield event
        material = event.material
        if material is None or material.closes or event.operation == CLOSE:
            continue
        for index in range(bisect_right(times, event.time_us), len(others)):
            other = others[index]
            if following is not None and other.time_us >= following.time_us:
                break
            if other.material is None or other.material.id != material.id:
                yield Event(event.learner, other.time_us, CLOSE, material)
                break


def visits_under(events: Sequence[Event], rules: Sequence[tuple[int, Rule]]) -> list[Visit]:
    """Find visits under a history of (start, rule), oldest first. The first rule also covers the past."""
    if len(rules) == 1 or not events:
        return visits(events, rules[0][1])
    first, last = min(event.time_us for event in events), max(event.time_us for event in events)
    bounds = [first, *(min(max(start, first), last) for start, _ in rules[1:]), last]
    return [
        Visit(visit.material, visit.page, max(visit.start_us, start), min(visit.end_us, end))
        for (start, end), (_, rule) in zip(pairwise(bounds), rules, strict=True)
        if start < end
        for visit in visits(events, rule)
        if visit.start_us < end and visit.end_us > start
    ]
