"""Where a question is taught."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Match:
    """The likeliest slide for a question. `deck` and `topic` index the matrix's decks and topics.

    A match that is not `sure` is only a guess, to offer to the teacher.
    """

    deck: int
    page: int
    topic: int | None
    sure: bool
