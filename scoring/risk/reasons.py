"""The reasons why a student is at risk or cannot be assessed, as data and in English."""

from dataclasses import dataclass
from typing import Literal

from lector.scoring.plurals import counted

Doubt = Literal["stale", "backlog", "gap", "no_reading", "unmatched", "other_ids"]
Kind = Literal["never_read", "idle", "little", "topic", "pattern", "outside"] | Doubt

_WORDS: dict[Kind, str] = {
    "never_read": "has read nothing; the class median is {median_with_unit}",
    "idle": "has read nothing for {days} days, while most of the class read in the last 7",
    "little": "read {amount} in all; the class median is {median}",
    "topic": "read {amount} on {topic}; the class median is {median}",
    "pattern": "reads like the students who failed the earlier offering",
    "outside": "opened {files} outside the reader, which does not tell how much was read",
    "stale": "recent reading has not arrived",
    "backlog": "reading is still being counted",
    "gap": "some records of the last 7 days were lost before they were read",
    "no_reading": "no reading of this course has been counted",
    "unmatched": "reading that may belong to this course matches no deck",
    "other_ids": "the roster and the reading seem to name students differently",
}


@dataclass(frozen=True, slots=True)
class Reason:
    """`idle` has `days`, `outside` has `files`, and `never_read`, `little` and `topic` have both seconds."""

    kind: Kind
    topic: str | None = None
    seconds: float | None = None
    median_seconds: float | None = None
    days: int | None = None
    files: int | None = None

    def __str__(self) -> str:
        amount, median = amounts(self.seconds or 0, self.median_seconds or 0)
        with_unit = duration(self.median_seconds or 0)
        return _WORDS[self.kind].format(
            amount=amount,
            median=median,
            median_with_unit=with_unit,
            topic=self.topic,
            days=self.days,
            files=counted(self.files or 0, "file"),
        )


def duration(seconds: float) -> str:
    count, unit = (round(seconds), "second") if 0.5 < seconds < 90 else (round(seconds / 60), "minute")
    return counted(count, unit)


def amounts(seconds: float, median_seconds: float) -> tuple[str, str]:
    """Write two durations in words. The second has no unit if it is the same as the first one's."""
    first, second = duration(seconds), duration(median_seconds)
    count, unit = second.split()
    return first, count if unit.rstrip("s") in first else second
