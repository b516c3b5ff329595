"""From scores for all pairs to a graph that is small enough to read."""

from collections.abc import Sequence

import numpy as np

from lector.scoring.prerequisites.graph import Floats, Prerequisite


def prune(names: Sequence[str], scores: Floats, per_topic: int = 2) -> list[Prerequisite]:
    """The best edges of `scores[topic, prerequisite]`, best first, at most `per_topic` into each topic.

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
