"""Works out a series' next statement, so that its last total and its summed durations are both right."""

from collections.abc import Sequence

import msgspec


class EmittedTotal(msgspec.Struct, frozen=True, gc=False):
    """A series' last emitted total and the sum of its unvoided durations, in hundredths of a second."""

    revision: int = 0
    total_cs: int = 0
    durations_cs: int = 0
    spelling: str | None = None
    """How all the series' statements write their actor, if not as the canonical identifier."""


def hundredths(time_us: int) -> int:
    return (time_us + 5000) // 10_000


def next_statement(last: EmittedTotal, total_cs: int, voided_cs: int = 0) -> tuple[EmittedTotal, int]:
    """Return a series' state after the statement of a new total, and that statement's duration."""
    standing = last.durations_cs - voided_cs
    increase = total_cs - standing if total_cs > standing else 0
    return EmittedTotal(last.revision + 1, total_cs, standing + increase, last.spelling), increase


def fewest_voids(durations: Sequence[int], excess: int) -> list[int]:
    """Return the places of the fewest durations that add up to the excess or more, in order.

    The last to be chosen is the newest that is enough, so undoing a change voids just what it added.
    """
    left, chosen = dict(enumerate(durations)), []
    while excess > 0:
        place = max(left, key=lambda place: (min(left[place], excess), place))
        excess -= left.pop(place)
        chosen.append(place)
    return sorted(chosen)
