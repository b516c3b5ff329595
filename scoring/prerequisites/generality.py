"""The default method: how related two topics are, times the chance that one is the more basic.

Relatedness is symmetric, so a pair's direction depends on one number per topic and can form no cycle.
"""

import numpy as np

from lector.scoring.prerequisites.graph import Floats, Graph, precedence
from lector.scoring.prerequisites.name_features import familiarity, likeness

_FAMILIARITY_WEIGHT = 0.4
_LIKENESS_WEIGHT = 0.3


def score_pairs(graph: Graph) -> Floats:
    """`scores[topic, prerequisite]` in (0, 1], from the graph alone or with its labels."""
    related = relatedness(graph)
    if graph.labels is not None:
        familiar = np.exp(_FAMILIARITY_WEIGHT * familiarity(graph.labels))
        related *= np.outer(familiar, familiar)
    scores = related * precedence(basicness(graph.counts))
    return np.asarray(scores / scores.max())


def relatedness(graph: Graph) -> Floats:
    """Co-occurrence, half direct and half through one other topic, plus a share for names that are alike."""
    counts = _smoothed(graph.counts)
    totals = counts.sum(axis=1)
    related = (counts + counts @ (counts / totals[:, None])) / 2
    if graph.labels is not None:
        related += _LIKENESS_WEIGHT * likeness(graph.labels) ** 2 * np.minimum.outer(totals, totals)
    # Rounding must not decide the direction between two equally basic topics.
    return np.asarray((related + related.T) / 2)


def basicness(counts: Floats) -> Floats:
    """A basic topic meets many others, and mostly keeps the company of frequent ones."""
    smoothed = _smoothed(counts)
    totals = smoothed.sum(axis=1)
    company = smoothed @ np.log(totals) / totals
    return _standardised((counts > 0).sum(axis=1)) + _standardised(company)


def _smoothed(counts: Floats) -> Floats:
    """In units of the least count, plus about one count per topic at chance: so no row is empty."""
    scaled = counts / max(counts[counts > 0].min(), counts.max() * 1e-12) if counts.any() else counts
    shares = (scaled.sum(axis=1) + 1) / (scaled.sum() + len(scaled))
    return np.asarray(scaled + len(scaled) * np.outer(shares, shares))


def _standardised(values: Floats) -> Floats:
    spread = values.std()
    return (values - values.mean()) / spread if spread > 1e-9 else np.zeros(len(values))
