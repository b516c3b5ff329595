"""What each signal counts for. `python -m tests.benchmarks.topics_quality fit` gives these figures."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Coefficients:
    """Of two log-linear models: which term a slide is about, and which terms are the course's keywords."""

    slide: Mapping[str, float]
    course: Mapping[str, float]


FITTED = Coefficients(
    slide={
        "whole phrase": 0.79,
        "in the title": 0.64,
        "near the top": 1.47,
        "repeated": 0.15,
        "repeated in prose": 0.94,
        "defined": 1.06,
        "inherited": 3.13,
        "opens the section": 0.75,
        "technical": 0.35,
        "everyday word": -0.3,
        "compound": 0.61,
        "used once": -0.98,
        "code": -2.33,
        "similarity": 1.94,
    },
    course={
        "share of slides": 0.59,
        "on an agenda": 1.18,
        "on a cover": 1.39,
        "in any title": 1.68,
        "linked": -2.14,
        "technical": 0.07,
    },
)
