"""Measures, in percent, how well a matrix agrees with a teacher's keywords and slide labels."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from lector.scoring.matrix import Matrix

Labels = Sequence[Sequence[str]]
"""The right topics, each by its spellings."""

SlideLabels = Mapping[tuple[int, int], Labels]
"""Labels by (index of the deck, page)."""

_PLURAL = re.compile(r"(?<=[a-z]{2})(?:(ies)|(?:(?<=ss)|(?<=x)|(?<=ch)|(?<=sh))es|(?<![sui])s)(?![a-z])")


@dataclass(frozen=True, slots=True)
class CourseScores:
    """The F-scores of the top 5, 10 and 15 topics, and the best and mean over the top 1 to 100."""

    at_5: float
    at_10: float
    at_15: float
    best: float
    mean: float


def comparable(phrase: str) -> str:
    """Normalise a phrase for comparison, less than `topic_key` does, so no method gains from its merging."""
    lower = unicodedata.normalize("NFKC", phrase).lower()
    return re.sub(r"[\s\-‐]", "", _PLURAL.sub(lambda ending: "y" if ending[1] else "", lower))


def f_score(ranked: Iterable[str], labels: Labels, n: int) -> float:
    """Return 2 * hits / (n + labels), comparing whole phrases. Each phrase or label makes one hit at most."""
    unmet = [{comparable(spelling) for spelling in label} for label in labels]
    for _, phrase in zip(range(n), map(comparable, ranked), strict=False):
        if met := next((label for label in unmet if phrase in label), None):
            unmet.remove(met)
    return 200 * (len(labels) - len(unmet)) / (n + len(labels))


def course_scores(ranked: Sequence[str], keywords: Labels) -> CourseScores:
    curve = [f_score(ranked, keywords, n) for n in range(1, 101)]
    return CourseScores(curve[4], curve[9], curve[14], max(curve), fmean(curve))


def slide_score(matrix: Matrix, labels: SlideLabels) -> float:
    """Return the F-score of a slide's three heaviest topics, averaged over the labelled slides."""
    return fmean(
        f_score((matrix.topics[topic].phrase for topic, _ in matrix.weights[deck][page - 1]), right, 3)
        for (deck, page), right in labels.items()
    )
