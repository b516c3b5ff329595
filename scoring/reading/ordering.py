"""Puts one learner's events in order, using only their contents and never their order of arrival."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from lector.scoring.reading.events import CLOSE, OPEN, Event

# The search keeps this many partial orders, which makes it exact for up to six events at one time.
_WIDTH = 64
# Nobody turns more pages than this within one tick of a clock; such a burst keeps its default order.
_LARGEST_TIE = 256

_time = attrgetter("time_us")
_Path = tuple[int, tuple[int, ...]]
"""The breaks so far, and the order so far as positions in the default order."""


def in_order(events: Sequence[Event], idle_limit_us: int) -> list[Event]:
    """Sort reading events by time and drop repeats. Ties take the order that breaks the page chain least.

    Events further apart than the idle limit do not affect each other's order.
    """
    by_time = sorted(events, key=_time)
    if len(set(map(_time, by_time))) == len(by_time):
        return by_time
    groups = [_distinct(list(tied)) for _, tied in groupby(by_time, _time)]
    ordered: list[Event] = []
    for run in _runs(groups):
        if len(run) == 1 and len(run[0]) == 1:
            ordered.append(run[0][0])
        else:
            ordered.extend(_best_order(ordered[-1] if ordered else None, run, idle_limit_us))
    return ordered


def _distinct(tied: list[Event]) -> list[Event]:
    if len(tied) == 1:
        return tied
    first: dict[tuple[object, ...], Event] = {}
    for event in sorted(tied, key=_default_order):
        first.setdefault(_default_order(event)[:4], event)
    return list(first.values())


def _default_order(event: Event) -> tuple[int, str, int, int, bool, str, str, int]:
    material = event.material
    assert material is not None
    left = -1 if event.left is None else event.left
    shown = -1 if event.shown is None else event.shown
    details = (not material.course, material.course, material.revision, -(event.duration_us or 0))
    return (event.operation, material.id, left, shown, *details)


def _runs(groups: list[list[Event]]) -> Iterator[list[list[Event]]]:
    """Group consecutive ties with the single event after them, since they must be ordered together."""
    run: list[list[Event]] = []
    for group in groups:
        run.append(group)
        if len(group) == 1:
            yield run
            run = []
    if run:
        yield run


def _best_order(before: Event | None, run: list[list[Event]], idle_limit_us: int) -> list[Event]:
    entries: list[tuple[int, Event | None]] = [(0, before)]
    options: list[list[_Path]] = []
    for group in run:
        near = [
            (breaks, last if _is_near(last, group[0], idle_limit_us) else None) for breaks, last in entries
        ]
        options.append(_through(group, near))
        entries = [(breaks, group[path[-1]]) for breaks, path in options[-1]]
    chosen = min(range(len(entries)), key=lambda index: entries[index][0])
    backwards: list[Event] = []
    for group, paths in zip(reversed(run), reversed(options), strict=True):
        chosen, *order = paths[chosen][1]
        backwards.extend(group[index] for index in reversed(order))
    return backwards[::-1]


def _is_near(a: Event | None, b: Event, idle_limit_us: int) -> bool:
    return a is not None and b.time_us - a.time_us <= idle_limit_us


def _through(group: list[Event], entries: list[tuple[int, Event | None]]) -> list[_Path]:
    """Find the best orders of one tie, sorted by default order. Each starts with the entry it came from."""
    size = len(group)
    if size > _LARGEST_TIE:
        entry = min(range(len(entries)), key=lambda index: entries[index][0])
        return [(entries[entry][0], (entry, *range(size)))]
    cost = [[_breaks(a, b) for b in group] for a in group]
    width = _WIDTH if size <= 8 else max(4, 8 * _WIDTH // size)
    paths: dict[tuple[int, int], _Path] = {
        (1 << i, i): min(
            (so_far + _breaks(last, event), (entry, i)) for entry, (so_far, last) in enumerate(entries)
        )
        for i, event in enumerate(group)
    }
    for _ in range(size - 1):
        longer: dict[tuple[int, int], _Path] = {}
        for (used, end), (breaks, path) in sorted(paths.items(), key=lambda item: item[1])[:width]:
            for i in range(size):
                if not used >> i & 1:
                    key, option = (used | 1 << i, i), (breaks + cost[end][i], (*path, i))
                    longer[key] = min(option, longer.get(key, option))
        paths = longer
    return sorted(paths.values(), key=lambda option: option[1])


def _breaks(a: Event | None, b: Event) -> int:
    """Return 1 if event `b` is unexpected straight after event `a`, else 0."""
    if a is None or a.material is None or b.material is None:
        return 0
    if a.material.id != b.material.id:
        return 1
    if a.operation == CLOSE or b.operation == OPEN:
        return (a.operation == CLOSE) != (b.operation == OPEN)
    return a.shown is not None and b.left is not None and a.shown != b.left
