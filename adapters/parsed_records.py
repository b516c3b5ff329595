"""The records that parsing an event source yields."""

from dataclasses import dataclass, field

import msgspec

from lector.scoring.reading.events import OTHER, STAY, Event, Material


class Question(msgspec.Struct, frozen=True, gc=False):
    id: str
    name: str
    text: str


class Outcome(msgspec.Struct, frozen=True, gc=False):
    """A hand-in, a mark or an answer. `score` is the share of the most that could be had."""

    task: str
    task_name: str
    handed_in: bool
    score: float | None = None
    success: bool | None = None
    question: Question | None = None
    partial: bool = False
    """True where it is of one question among the task's, and so says nothing of the whole."""


class OtherEvent(Event, frozen=True, gc=False, kw_only=True):
    """An event that is not about reading, and that names a course by one of the ids in `courses`."""

    courses: tuple[str, ...] = ()
    activity: str = ""
    outcome: Outcome | None = None


class FileView(OtherEvent, frozen=True, gc=False, kw_only=True):
    """An event that is not about reading, and that says which file was opened outside any reader."""

    file: Material

    @property
    def event(self) -> Event:
        """The event alone. The file is stored beside it, and has no part in its id."""
        return Event(self.learner, self.time_us, OTHER, id=self.id, spelling=self.spelling)


class DifficultMarker(Event, frozen=True, gc=False, kw_only=True):
    """An event in which a learner added (`change` is 1) or deleted (-1) a "difficult" marker on its page."""

    change: int

    @property
    def event(self) -> Event:
        """The event alone. The marker is stored beside it, and has no part in its id."""
        pages = (self.material, self.left, self.shown)
        return Event(self.learner, self.time_us, STAY, *pages, id=self.id, spelling=self.spelling)


@dataclass(frozen=True, slots=True)
class Void:
    """An instruction that the statement with this id (16 bytes) counts as never sent."""

    target: bytes


@dataclass(frozen=True, slots=True)
class Rejected:
    """A record that cannot be used. `reason` never quotes a learner's identity."""

    source: str
    reason: str
    record: bytes
    fallback_us: int | None = None
    """What would date the record if it has no time of its own."""


@dataclass(frozen=True, slots=True)
class MaterialChanged:
    """A reader's notice that a material was added, edited or deleted."""

    material: str
    id: bytes | None = field(default=None, compare=False)
    """The id under which an earlier release may have stored the notice as reading."""


@dataclass(frozen=True, slots=True)
class FileWarning:
    """A doubt about a file as a whole, which follows its records."""

    text: str


ParsedRecord = FileWarning | Event | Void | Rejected | MaterialChanged
"""Input that is of no use to us, such as one of our own statements, gives no parsed record."""
Action = tuple[int, Material | None, int | None, int | None, int | None]
"""Operation, material, page left, page shown and duration, as in Event. A plain tuple is the cheapest."""
