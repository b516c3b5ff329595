"""A co-occurrence graph, and the prerequisite edges that are chosen from its scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lector.scoring.arrays import Floats


@dataclass(frozen=True, slots=True, eq=False)
class Graph:
    """Topics and their co-occurrence counts: symmetric, not negative, and zero on the diagonal."""

    ids: tuple[str, ...]
    counts: Floats
    labels: tuple[str, ...] | None = None  # In the order of `ids`.


@dataclass(frozen=True, slots=True)
class Prerequisite:
    """An edge: learn `prerequisite` before `topic`. The score ranks pairs; it is not a probability."""

    prerequisite: str
    topic: str
    score: float


def precedence(basic: Floats) -> Floats:
    """Return, by `[topic, prerequisite]`, the logistic of how much more basic the prerequisite is."""
    return np.asarray(1 / (1 + np.exp(np.minimum(basic[:, None] - basic[None, :], 500))))


def prune(names: Sequence[str], scores: Floats, per_topic: int = 2) -> list[Prerequisite]:
    """Keep the best edges of `scores[topic, prerequisite]`, best first, at most `per_topic` into each topic.

    An edge scores above its reverse and above 0. There is no cycle, and no edge that a longer path implies.
    """
    topics, prerequisites = np.nonzero((scores > scores.T) & (scores > 0))
    order = np.argsort(-scores[topics, prerequisites], kind="stable")
    needs = np.eye(len(names), dtype=bool)
    direct = np.zeros_like(needs)
    taken = [0] * len(names)
    kept: list[tuple[int, int]] = []
    for topic, first in zip(topics[order].tolist(), prerequisites[order].tolist(), strict=True):
        if taken[topic] < per_topic and not needs[first, topic]:
            needs[needs[:, topic]] |= needs[first]
            direct[topic, first] = True
            taken[topic] += 1
            kept.append((topic, first))
    return [
        Prerequisite(names[first], names[topic], float(scores[topic, first]))
        for topic, first in kept
        if needs[direct[topic], first].sum() == 1
    ]
