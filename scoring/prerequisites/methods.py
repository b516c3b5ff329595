"""Lists the prerequisite methods, and turns a ready graph's scores into edges."""

from collections.abc import Callable, Iterator

import numpy as np

from lector.scoring.arrays import Floats
from lector.scoring.errors import UsageError
from lector.scoring.prerequisites import generality, poincare
from lector.scoring.prerequisites.graph import Graph, Prerequisite, prune

DEFAULT = "breadth"
METHODS: dict[str, Callable[[Graph], Floats]] = {
    "breadth": generality.score_pairs,
    "poincare": poincare.score_pairs,
}


def check_method(method: str) -> None:
    if method not in METHODS:
        raise UsageError(f"--method: {method!r} is unknown. Choose from {', '.join(METHODS)}.")


def ranked_pairs(ids: tuple[str, ...], scores: Floats) -> Iterator[Prerequisite]:
    """Yield every ordered pair of two topics, best first. Ties keep the order of `ids`."""
    topics, prerequisites = np.divmod(np.argsort(-scores, axis=None, kind="stable"), len(ids))
    for topic, prerequisite in zip(topics, prerequisites, strict=True):
        if topic != prerequisite:
            yield Prerequisite(ids[prerequisite], ids[topic], float(scores[topic, prerequisite]))


def small_graph(graph: Graph, scores: Floats, top: int) -> list[Prerequisite]:
    """Return the pruned graph of the `top` most frequent topics, named by label where labels are unique."""
    kept = np.argsort(-graph.counts.sum(axis=1), kind="stable")[:top]
    names = [(graph.labels or graph.ids)[n] for n in kept]
    if len(set(names)) < len(names):
        names = [f"{name} ({graph.ids[n]})" for name, n in zip(names, kept, strict=True)]
    return prune(names, (scores * (graph.counts > 0))[np.ix_(kept, kept)])
