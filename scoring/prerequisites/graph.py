"""A co-occurrence graph, and the edges that are drawn from it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


@dataclass(frozen=True, slots=True, eq=False)
class Graph:
    """`counts` is symmetric and not negative, with a zero diagonal. `labels`, where known, follow `ids`."""

    ids: tuple[str, ...]
    counts: Floats
    labels: tuple[str, ...] | None = None


@dataclass(frozen=True, slots=True)
class Prerequisite:
    """`prerequisite` should be learnt before `topic`. The score ranks pairs; it is no probability."""

    prerequisite: str
    topic: str
    score: float


def precedence(basic: Floats) -> Floats:
    """`[topic, prerequisite]`: the logistic function of how much more basic the prerequisite is."""
    return np.asarray(1 / (1 + np.exp(np.minimum(basic[:, None] - basic[None, :], 500))))
