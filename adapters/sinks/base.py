"""What every destination of our statements promises."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from lector.scoring.errors import LectorError

MAX_BATCH = 1000


@dataclass(frozen=True, slots=True)
class OutgoingStatement:
    """A statement's id, its learner, and its JSON, on one line."""

    id: str
    key: str
    body: bytes


@dataclass(frozen=True, slots=True)
class Batching:
    """How a sink takes statements: how many in a batch, and how many batches at the same time."""

    size: int = MAX_BATCH
    at_once: int = 1
    courses_in_turn: bool = True
    """False for a sink that needs the same batch again after a crash, and so gets the oldest first."""


class SinkUnavailable(LectorError):
    """The sink failed, so no part of the batch counts as delivered. Retry after `retry_after_s`, if given."""

    def __init__(self, message: str, retry_after_s: float | None = None) -> None:
        super().__init__(message)
        self.retry_after_s = retry_after_s


class Sink(Protocol):
    """A destination of our statements. Constructing it touches neither network nor disk."""

    name: str
    batching: Batching
    """As many threads as it allows batches at once may call `send`."""

    def send(self, batch: Sequence[OutgoingStatement]) -> dict[str, str]:
        """Deliver at most MAX_BATCH statements, durably and in order. Blocks; repeating a batch is harmless.

        Returns the sink's own error message for each id that it refuses for good. It may quote the statement,
        so keep it out of logs. Raises SinkUnavailable.
        """

    def read_back(self) -> Iterator[bytes]:
        """Yield the statements that the sink holds, for a restore. Raises LectorError."""

    def close(self) -> None:
        """Release connections."""
