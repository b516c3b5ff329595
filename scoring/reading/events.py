"""The event, our record of what a learner did, into which every dialect's statements are parsed."""

from typing import Final

import msgspec

SECOND: Final = 1_000_000
"""Times and durations are whole microseconds, so that sums are exact in any order."""
DAY: Final = 86_400 * SECOND

# Operations. Their order breaks ties between events with equal times, and they are stored as numbers.
OPEN: Final = 0
STAY: Final = 1  # An action that leaves the page on display, such as adding a marker.
MOVE: Final = 2  # A page turn or a jump.
READ_AS_TURN: Final = 3  # A `read` as earlier releases stored it: a page turn, with a limit on its gap.
CLOSE: Final = 4
OTHER: Final = 5
# Like OTHER, these are no links in the chain of pages.
READ: Final = 6
TERMINATE: Final = 7

BY_TEXT: Final = "urn:lector:text:"
"""Begins a material's `revision` where a digest of the deck's text names it, and not a manifest's label."""


class Material(msgspec.Struct, frozen=True, gc=False):
    """A material as a statement names it, before it is matched to a deck."""

    id: str
    course: str = ""
    revision: str = ""
    closes: bool = True
    """False where the reader has no closing event, so that any other activity ends the page."""
    pages_by_id: bool = False
    """True where pages are identified by database id (a Moodle Book's chapters) and not by number."""

    @property
    def label(self) -> str:
        """The label of the deck revision that was read, if it is named by one."""
        return "" if self.revision.startswith(BY_TEXT) else self.revision

    @property
    def text(self) -> str:
        """The digest of the deck revision that was read, if it is named by one."""
        return "" if self.label else self.revision.removeprefix(BY_TEXT)


class Event(msgspec.Struct, frozen=True, gc=False):
    """One action of one learner. `left` was on display before it, and `shown` after it.

    An opening leaves no page and a closing shows none. READ reports a stay that has just ended, with its
    duration and its first and last page. TERMINATE is the end of the reader itself, and has no material.
    OTHER is a statement that is not about reading: it has a material only if it belongs to one whose
    reader has no closing event. `id` is the 16 bytes of the statement's id, where it has one.
    `spelling` is the learner's identifier as the statement wrote it, where that differs from `learner`.
    """

    learner: str
    time_us: int
    operation: int
    material: Material | None = None
    left: int | None = None
    shown: int | None = None
    duration_us: int | None = None
    id: bytes | None = None
    spelling: str | None = None
