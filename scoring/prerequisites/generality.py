"""Scores a pair by relatedness times the chance that one topic is more basic (the default method).

Relatedness is symmetric, so a pair's direction depends on one number per topic and can form no cycle.
"""

import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from lector.scoring.arrays import Floats, standardised
from lector.scoring.prerequisites.graph import Graph, precedence

_FAMILIARITY_WEIGHT = 0.4
_LIKENESS_WEIGHT = 0.3


def score_pairs(graph: Graph) -> Floats:
    """Return `scores[topic, prerequisite]` in (0, 1], from the graph alone or with its labels."""
    related = relatedness(graph)
    if graph.labels is not None:
        familiar = np.exp(_FAMILIARITY_WEIGHT * familiarity(graph.labels))
        related *= np.outer(familiar, familiar)
    scores = related * precedence(basicness(graph.counts))
    return np.asarray(scores / scores.max())


def relatedness(graph: Graph) -> Floats:
    """Measure co-occurrence, half direct and half through another topic, plus the likeness of names."""
    counts = _smoothed(graph.counts)
    totals = counts.sum(axis=1)
    related = (counts + counts @ (counts / totals[:, None])) / 2
    if graph.labels is not None:
        related += _LIKENESS_WEIGHT * likeness(graph.labels) ** 2 * np.minimum.outer(totals, totals)
    # Rounding must not decide the direction between two equally basic topics.
    return np.asarray((related + related.T) / 2)


def basicness(counts: Floats) -> Floats:
    """Measure how basic each topic is: a basic one occurs with many others, and mostly frequent ones."""
    smoothed = _smoothed(counts)
    totals = smoothed.sum(axis=1)
    company = smoothed @ np.log(totals) / totals
    return standardised((counts > 0).sum(axis=1)) + standardised(company)


def _smoothed(counts: Floats) -> Floats:
    """Scale counts by the least one, and add about one per topic at chance, so that no row is empty."""
    scaled = counts / max(counts[counts > 0].min(), counts.max() * 1e-12) if counts.any() else counts
    shares = (scaled.sum(axis=1) + 1) / (scaled.sum() + len(scaled))
    return np.asarray(scaled + len(scaled) * np.outer(shares, shares))


def likeness(labels: Sequence[str]) -> Floats:
    """Return the cosine of every two names, as TF-IDF vectors of their character 3- and 4-grams."""
    labels_with: dict[str, dict[int, int]] = {}
    for index, label in enumerate(labels):
        for gram, count in _grams(label).items():
            labels_with.setdefault(gram, {})[index] = count
    products = np.zeros((len(labels), len(labels)))
    for counts in labels_with.values():
        weights = np.array(list(counts.values())) * (1 + np.log((1 + len(labels)) / (1 + len(counts))))
        products[np.ix_(list(counts), list(counts))] += np.outer(weights, weights)
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-12))
    return np.asarray(products / np.outer(lengths, lengths))


def _grams(label: str) -> Counter[str]:
    words = [f" {word} " for word in unicodedata.normalize("NFKC", label).casefold().split()]
    return Counter(word[at : at + n] for word in words for n in (3, 4) for at in range(len(word) - n + 1))


def familiarity(labels: Sequence[str]) -> Floats:
    """Return each name's Zipf frequency in everyday English: 0 for unknown, 6 for one word in 1,000."""
    from wordfreq import zipf_frequency  # Slow to import, and a course never needs it.

    return np.array([zipf_frequency(label, "en") for label in labels])
