"""Picks the topics that the course will need again and that a learner has read little."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from lector.scoring.review.needed_topics import Need, SlideRef
from lector.scoring.risk.reasons import amounts

SMALLEST_CLASS = 5
"""In a smaller class, a median would reveal single classmates' reading to a student."""
_OF_MEDIAN = 0.5
_GLANCE_SECONDS = 5


@dataclass(frozen=True, slots=True)
class Advice:
    """A topic to read again. For a prerequisite, `needed_for` is the continuing topic that builds on it."""

    topic: str
    kind: Literal["continues", "prerequisite"]
    needed_for: str | None
    seconds: float
    median_seconds: float | None
    slides: tuple[SlideRef, ...]

    @property
    def reason(self) -> str:
        amount, median = amounts(self.seconds, self.median_seconds or 0)
        why = f"{self.needed_for} builds on it and is" if self.needed_for else "it is"
        beside = f", and the class median is {median}" if self.median_seconds else ""
        return f"{why} likely to continue; read {amount}{beside}"


def advise(
    needs: Sequence[Need], seconds: Mapping[str, float], medians: Mapping[str, float] | None
) -> list[Advice]:
    """List the topics read too little: the most pressing first, and last those the class has not read.

    Too little is under half the class median, or under a glance at each of the topic's slides.
    """
    found = []
    for need in needs:
        own, median = seconds.get(need.topic, 0.0), None if medians is None else medians.get(need.topic, 0.0)
        enough = max(_OF_MEDIAN * (median or 0), _GLANCE_SECONDS * need.slide_weight)
        if own < enough:
            kind: Literal["continues", "prerequisite"] = "prerequisite" if need.needed_for else "continues"
            times = (round(own, 2), median and round(median, 2))
            advice = Advice(need.topic, kind, need.needed_for, *times, need.slides)
            found.append((not median, -need.importance * (1 - own / enough), advice))
    return [advice for *_, advice in sorted(found, key=lambda ranked: ranked[:2])]
