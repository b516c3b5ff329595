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
        "whole phrase": 0.74,
        "in the title": 0.6,
        "near the top": 1.49,
        "repeated": 0.77,
        "defined": 1.05,
        "inherited": 3.33,
        "opens the section": 1.15,
        "technical": 0.41,
        "everyday word": -0.27,
        "compound": 0.5,
        "used once": -0.9,
        "code": -2.4,
        "similarity": 1.92,
    },
    course={
        "share of slides": 0.6,
        "on an agenda": 1.22,
        "on a cover": 1.67,
        "in any title": 1.19,
        "linked": -2.06,
        "technical": 0.16,
    },
)
