"""The reading rule, which gives the time between two events to a page. It is the same for all dialects."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from pydantic import Field

from lector.scoring.reading.events import CLOSE, OPEN, OTHER, READ, READ_AS_TURN, SECOND, TERMINATE, Event
from lector.scoring.reading.ordering import in_order
from lector.scoring.reading.reported_stays import with_reported_stays
from lector.scoring.reading.visit import Visit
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


def visits(events: Sequence[Event], rule: Rule) -> list[Visit]:
    """Turn one learner's events into visits, in time order. Event order and repeats change nothing."""
    chain = in_order([event for event in events if event.operation < OTHER], rule.idle_limit_us)
    rest = [event for event in events if event.operation >= OTHER]
    found = _from_gaps(_with_endings(chain, rest) if rest else chain, rule)
    if reads := [event for event in rest if event.operation == READ]:
        found = with_reported_stays(found, reads, rule.idle_limit_us)
    shortest = max(1, round(rule.min_visit * SECOND))
    return [visit for visit in found if visit.end_us - visit.start_us >= shortest]


def _from_gaps(chain: Iterable[Event], rule: Rule) -> list[Visit]:
    """Give each gap between neighbours to at most one page."""
    limit, credit = rule.idle_limit_us, rule.credit_idle
    found: list[Visit] = []
    current: Visit | None = None
    page: int | None
    for a, b in pairwise(chain):
        before, after, start, end = a.material, b.material, a.time_us, b.time_us
        assert before is not None and after is not None
        interrupted = (a.operation == CLOSE or b.operation == OPEN) and before.id == after.id
        if interrupted or a.operation == TERMINATE or (end - start > limit and not credit):
            current = None
            continue
        if b.left is not None:
            material, page = after, b.left
        elif a.operation != CLOSE:
            material, page = before, a.shown
        else:
            current = None
            continue
        if b.operation == READ_AS_TURN and b.duration_us is not None:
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
    return found


def _with_endings(chain: list[Event], rest: Sequence[Event]) -> Iterator[Event]:
    """Yield the chain of pages, and after each of its events whichever of the rest first ends its page."""
    rest = sorted(rest, key=lambda event: (event.time_us, -event.operation))
    times = [other.time_us for other in rest]
    for event, following in zip(chain, [*chain[1:], None], strict=False):
        yield event
        for index in range(bisect_left(times, event.time_us), len(rest)):
            other = rest[index]
            if following is not None and other.time_us > following.time_us:
                break
            if _ends(event, other, following):
                operation = TERMINATE if other.operation == TERMINATE else CLOSE
                yield Event(event.learner, other.time_us, operation, event.material)
                break


def _ends(event: Event, other: Event, following: Event | None) -> bool:
    """Tell whether `other`, which is no earlier than `event` and no later than `following`, ends its page."""
    with_event = other.time_us == event.time_us
    with_following = following is not None and other.time_us == following.time_us
    if other.operation == TERMINATE:
        # At equal times, a reader ends after a page turn and before an opening.
        reopens = following is not None and following.operation == OPEN
        return not (with_event and event.operation == OPEN) and (reopens or not with_following)
    # Where a reader has no closing event, any activity elsewhere stands in for one.
    assert event.material
    if event.material.closes or event.operation == CLOSE or with_event or with_following:
        return False
    return other.material is None or other.material.id != event.material.id


def visits_under(events: Sequence[Event], rules: Sequence[tuple[int, Rule]]) -> list[Visit]:
    """Find visits under a history of (start, rule), oldest first. The first rule also covers the past."""
    if len(rules) == 1 or not events:
        return visits(events, rules[0][1])
    first = min(event.time_us - (event.duration_us or 0) for event in events)
    last = max(event.time_us for event in events)
    bounds = [first, *(min(max(start, first), last) for start, _ in rules[1:]), last]
    return [
        Visit(visit.material, visit.page, max(visit.start_us, start), min(visit.end_us, end))
        for (start, end), (_, rule) in zip(pairwise(bounds), rules, strict=True)
        if start < end
        for visit in visits(events, rule)
        if visit.start_us < end and visit.end_us > start
    ]
