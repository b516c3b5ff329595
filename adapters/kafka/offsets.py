"""Where to start reading a partition, and what that tells of lost or repeated records."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class OffsetGap:
    """Reading does not go on where it was expected to, at `from_offset`, but at `to_offset`.

    retention: the records between were deleted unread.
    behind: the group had read further than our database knows, as after a restored backup.
    reset: the partition ends before our offset, as in a recreated topic, and is read from its start.
    """

    kind: Literal["retention", "behind", "reset"]
    topic: str
    partition: int
    from_offset: int
    to_offset: int


def starting_point(
    partition: tuple[str, int], *, stored: int | None, committed: int | None, earliest: int, end: int
) -> tuple[int, list[OffsetGap]]:
    if stored is None:
        return earliest, []
    if stored > end:
        return earliest, [OffsetGap("reset", *partition, stored, earliest)]
    notices = []
    if committed is not None and committed > stored:
        notices.append(OffsetGap("behind", *partition, committed, stored))
    if stored < earliest:
        notices.append(OffsetGap("retention", *partition, stored, earliest))
    return max(stored, earliest), notices
