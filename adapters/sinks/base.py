"""What every destination of our statements promises."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from lector.scoring.errors import LectorError

MAX_BATCH = 1000


@dataclass(frozen=True, slots=True)
class OutgoingStatement:
    """A statement's id, its learner, and its frozen JSON, on one line."""

    id: str
    key: str
    body: bytes


class SinkUnavailable(LectorError):
    """Nothing of the batch may be marked as delivered. Send it again, after `retry_after_s` if given."""

    def __init__(self, message: str, retry_after_s: float | None = None) -> None:
        super().__init__(message)
        self.retry_after_s = retry_after_s


class Sink(Protocol):
    """Constructing a sink touches neither network nor disk. One thread uses it at a time."""

    name: str

    def send(self, batch: Sequence[OutgoingStatement]) -> dict[str, str]:
        """Delivers at most MAX_BATCH statements, durably and in order. Blocks; repeating a batch is harmless.

        Returns the sink's own words for each id that it refuses for good. They may quote the statement,
        so keep them out of logs. Raises SinkUnavailable.
        """

    def close(self) -> None:
        """Releases connections."""
