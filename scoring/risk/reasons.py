"""The reasons why a student is at risk or cannot be assessed, as data and in English."""

from dataclasses import dataclass
from typing import Literal

from lector.scoring.plurals import counted

Doubt = Literal["stale", "backlog", "gap", "no_reading", "unmatched", "other_ids"]
OfReading = Literal["never_read", "idle", "few_reading_days", "little", "topic", "outside"]
_OfActivity = Literal["never_came", "absent", "few_days", "few_actions", "missed", "late", "marks"]
Kind = Literal[OfReading, _OfActivity, "pattern", "overall"] | Doubt

_WORDS: dict[Kind, str] = {
    "never_read": "has read nothing; the class median is {median_with_unit}",
    "idle": "has read nothing for {days} days, while most of the class read in the last 7",
    "little": "read {amount} in all; the class median is {median}",
    "topic": "read {amount} on {topic}; the class median is {median}",
    "few_reading_days": "read on {count} of the last {days} days; the class median is {class_median:g}",
    "never_came": "has not been active in the course at all",
    "absent": "has not been active for {days} days, while most of the class was active in the last 7",
    "few_days": "was active on {count} of the last {days} days; the class median is {class_median:g}",
    "few_actions": "took {actions} in the LMS in the last {days} days; the class median is {class_median:g}",
    "missed": "has not handed in {count} of {tasks} expected so far",
    "late": "handed in {count} of {tasks} at least a day later than the class median",
    "marks": "has a mean mark of {percent}%; the class median on the same tasks is {class_median:g}%",
    "overall": "shows no single clear sign; several small differences from the class give this rank",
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
    """One reason, with the figures that its words name. `median` is the class's `count` or `percent`."""

    kind: Kind
    topic: str | None = None
    seconds: float | None = None
    median_seconds: float | None = None
    days: int | None = None
    files: int | None = None
    count: int | None = None
    tasks: int | None = None
    percent: int | None = None
    median: float | None = None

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
            count=self.count,
            actions=counted(self.count or 0, "action"),
            tasks=counted(self.tasks or 0, "task"),
            percent=self.percent,
            class_median=self.median,
        )


def duration(seconds: float) -> str:
    count, unit = (round(seconds), "second") if 0.5 < seconds < 90 else (round(seconds / 60), "minute")
    return counted(count, unit)


def amounts(seconds: float, median_seconds: float) -> tuple[str, str]:
    """Write two durations in words. The second has no unit if it is the same as the first one's."""
    first, second = duration(seconds), duration(median_seconds)
    count, unit = second.split()
    return first, count if unit.rstrip("s") in first else second
