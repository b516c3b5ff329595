"""Works out a series' next statement, so that its last total and its summed durations are both right."""

import msgspec


class EmittedTotal(msgspec.Struct, frozen=True, gc=False):
    """A series' last emitted total and the sum of its unvoided durations, in hundredths of a second."""

    revision: int = 0
    total_cs: int = 0
    durations_cs: int = 0
    spelling: str | None = None
    """How all the series' statements write their actor, if not as the canonical identifier."""


class NextStatement(msgspec.Struct, frozen=True, gc=False):
    emitted: EmittedTotal
    duration_cs: int
    voids_earlier: bool


def next_statement(last: EmittedTotal, total_us: int, *, voiding: bool) -> NextStatement | None:
    """Return what to emit for a new total, or None if it equals the last emitted total."""
    total = (total_us + 5000) // 10_000
    if total == last.total_cs:
        return None
    voids_earlier = voiding and total < last.durations_cs
    standing = 0 if voids_earlier else last.durations_cs
    increase = max(0, total - standing)
    emitted = EmittedTotal(last.revision + 1, total, standing + increase, last.spelling)
    return NextStatement(emitted, increase, voids_earlier)
