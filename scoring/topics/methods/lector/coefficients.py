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
        "whole phrase": 0.9,
        "in the title": 0.6,
        "near the top": 1.5,
        "repeated": 0.75,
        "defined": 1.0,
        "inherited": 3.7,
        "opens the section": 1.1,
        "technical": 0.35,
        "everyday word": -0.3,
        "compound": 0.7,
        "used once": -0.9,
        "code": -2.5,
        "similarity": 2.1,
    },
    course={
        "share of slides": 0.8,
        "on an agenda": 1.0,
        "on a cover": 1.0,
        "in any title": 2.0,
        "linked": -1.4,
    },
)
