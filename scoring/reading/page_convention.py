"""Detects whether the number in a page turn is the page left or the page shown."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal

from lector.scoring.reading.events import CLOSE, MOVE, OPEN, READ, STAY, Event

PageConvention = Literal["left", "shown"]


def taken_as(move: Event) -> PageConvention:
    return "shown" if move.left is None else "left"


def clues(events: Sequence[Event], idle_limit_us: int) -> Iterator[tuple[Event, PageConvention]]:
    """Yield one learner's page turns next to an event of known page, and the convention each suggests."""
    timed = sorted(
        (event for event in events if event.material and event.operation != READ),
        key=lambda event: event.time_us,
    )
    for a, b in pairwise(timed):
        if a.material != b.material or not 0 < b.time_us - a.time_us <= idle_limit_us:
            continue
        if b.operation == MOVE and a.operation in (OPEN, STAY) and a.shown is not None:
            yield b, "left" if _number(b) == a.shown else "shown"
        elif a.operation == MOVE and b.operation in (STAY, CLOSE) and b.left is not None:
            yield a, "shown" if _number(a) == b.left else "left"


def _number(move: Event) -> int | None:
    return move.shown if move.left is None else move.left
