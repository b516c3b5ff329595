"""What the topics' names tell."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from lector.scoring.prerequisites.graph import Floats


def likeness(labels: Sequence[str]) -> Floats:
    """The cosine between every two names, as TF-IDF vectors of their words' character 3- and 4-grams."""
    holders: dict[str, dict[int, int]] = {}
    for index, label in enumerate(labels):
        for gram, count in _grams(label).items():
            holders.setdefault(gram, {})[index] = count
    products = np.zeros((len(labels), len(labels)))
    for counts in holders.values():
        weights = np.array(list(counts.values())) * (1 + np.log((1 + len(labels)) / (1 + len(counts))))
        products[np.ix_(list(counts), list(counts))] += np.outer(weights, weights)
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-12))
    return np.asarray(products / np.outer(lengths, lengths))


def _grams(label: str) -> Counter[str]:
    words = [f" {word} " for word in unicodedata.normalize("NFKC", label).casefold().split()]
    return Counter(word[at : at + n] for word in words for n in (3, 4) for at in range(len(word) - n + 1))


def familiarity(labels: Sequence[str]) -> Floats:
    """How common each name is in everyday English, on the Zipf scale: 0 for unknown, 6 for one in 1,000."""
    from wordfreq import zipf_frequency  # Slow to import, and a course never needs it.

    return np.array([zipf_frequency(label, "en") for label in labels])
