"""Picks the topics that a learner had trouble with, and those needed again that they have read little."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from lector.scoring.review.needed_topics import MOST_SLIDES, Need, SlideRef
from lector.scoring.risk.reasons import amounts

SMALLEST_CLASS = 5
"""In a smaller class, a median would reveal single classmates' reading to a student."""
_OF_MEDIAN = 0.5
_GLANCE_SECONDS = 5

Trouble = Literal["wrong", "stuck"]
"""A quiz question that the learner got wrong, or a slide of which they said "I don't get this"."""
AdviceKind = Literal["continues", "prerequisite", Trouble]
_TROUBLES = {"wrong": "a quiz question on it was answered wrongly", "stuck": "it is marked as not understood"}


@dataclass(frozen=True, slots=True)
class Advice:
    """A topic to read again. For a prerequisite, `needed_for` is the topic or unit that builds on it."""

    topic: str
    kind: AdviceKind
    needed_for: str | None
    seconds: float
    median_seconds: float | None
    slides: tuple[SlideRef, ...]

    @property
    def reason(self) -> str:
        amount, median = amounts(self.seconds, self.median_seconds or 0)
        needed = f"{self.needed_for} builds on it, so it is" if self.needed_for else "it is"
        beside = f", and the class median is {median}" if self.median_seconds else ""
        return f"{_TROUBLES.get(self.kind, f'{needed} likely to continue')}; read {amount}{beside}"


def advise(
    needs: Sequence[Need],
    seconds: Mapping[str, float],
    medians: Mapping[str, float] | None,
    troubles: Sequence[tuple[Trouble, str, SlideRef]] = (),
) -> list[Advice]:
    """List each topic once: those of the `troubles`, and then the needed ones that were read too little."""
    found: dict[str, Advice] = {}
    for kind, topic, slide in troubles:
        median = None if medians is None else round(medians.get(topic, 0.0), 2)
        one = found.get(topic) or Advice(topic, kind, None, round(seconds.get(topic, 0.0), 2), median, ())
        found[topic] = replace(one, slides=tuple(dict.fromkeys((*one.slides, slide)))[:MOST_SLIDES])
    return [
        *found.values(),
        *(one for one in _read_little(needs, seconds, medians) if one.topic not in found),
    ]


def _read_little(
    needs: Sequence[Need], seconds: Mapping[str, float], medians: Mapping[str, float] | None
) -> list[Advice]:
    """List the most pressing topics first, and last those the class has not read.

    Too little is under half the class median, or under a glance at each of the topic's slides.
    """
    found = []
    for need in needs:
        own, median = seconds.get(need.topic, 0.0), None if medians is None else medians.get(need.topic, 0.0)
        enough = max(_OF_MEDIAN * (median or 0), _GLANCE_SECONDS * need.slide_weight)
        if own < enough:
            kind: AdviceKind = "prerequisite" if need.needed_for else "continues"
            times = (round(own, 2), median and round(median, 2))
            advice = Advice(need.topic, kind, need.needed_for, *times, need.slides)
            found.append((not median, -need.importance * (1 - own / enough), advice))
    return [advice for *_, advice in sorted(found, key=lambda ranked: ranked[:2])]
