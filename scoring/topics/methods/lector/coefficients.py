"""What each signal counts for. `python -m tests.benchmarks.topics_quality --fit` gives these figures."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Coefficients:
    """Of two log-linear models: which term a slide is about, and which terms are the course's keywords."""

    slide: Mapping[str, float]
    course: Mapping[str, float]


FITTED = Coefficients(
    slide={
        "whole phrase": 1.3, "in the title": 0.7, "near the top": 1.3, "repeated": 0.2, "in sentences": 0.3, "defined": 0.7,
        "inherited": 1.5, "opens the section": 0.7, "technical": 0.4, "technical words": 0.25, "compound": 1.1, "furniture": -0.6,
        "used once": -0.9, "stands alone": 0.5, "in many decks": -1.0, "in titles": 0.25, "similarity": 1.5,
    },
    course={"share of slides": 0.8, "on an agenda": 1.0, "on a cover": 1.0, "in any title": 2.0, "linked": -1.4},
)
