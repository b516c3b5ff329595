"""Prints the tables of docs/prerequisites.md, and exits 1 if a target is missed. Needs gensim."""

import sys
import time

import numpy as np
from threadpoolctl import threadpool_limits

from lector.adapters.csv.graph import read_graph
from lector.adapters.csv.table import read_table
from lector.scoring.prerequisites import generality, poincare
from lector.scoring.prerequisites.graph import Graph
from lector.scoring.prerequisites.poincare import PoincareOptions
from tests.conftest import SHARED

DATA = SHARED / "prerequisites"


def load(name="both_doc"):
    """Load the graph and `truth[topic, prerequisite]`."""
    graph = read_graph(DATA / "cooccurrences" / f"{name}.csv", DATA / "labels.csv")
    truth = np.zeros(graph.counts.shape, dtype=bool)
    for row in read_table(DATA / "annotation_closure.csv", ("id1", "id2")):
        truth[graph.ids.index(row["id1"]), graph.ids.index(row["id2"])] = True
    return graph, truth


def measure(scores, truth, topics):
    """Measure mAP and direction for the chosen topics. Equal scores rank in a seeded random order."""
    shuffled = np.random.default_rng(0).permutation(len(scores))
    precisions = []
    for topic in np.flatnonzero(topics & truth.any(axis=1)):
        order = shuffled[np.argsort(-scores[topic, shuffled], kind="stable")]
        ranks = np.flatnonzero(truth[topic, order[order != topic]]) + 1
        precisions.append(np.mean(np.arange(1, len(ranks) + 1) / ranks))
    return np.mean(precisions), (scores > scores.T)[truth & topics[:, None]].mean()


def raw_counts(graph):
    totals = graph.counts.sum(axis=1)
    return graph.counts + totals / (totals.max() + 1)


def accuracy():
    graph, truth = load()
    even = np.array([int(name.removeprefix("id")) % 2 == 0 for name in graph.ids])
    seeds = [poincare.score_pairs(graph, PoincareOptions(seed=seed)) for seed in range(3)]
    runs = {
        "`breadth` with `--labels`": (generality.score_pairs(graph), (0.21, 0.65)),
        "`breadth` without": (generality.score_pairs(Graph(graph.ids, graph.counts)), (0, 0)),
        **{f"`poincare`, seed {seed}": (scores, (0.17, 0.60)) for seed, scores in enumerate(seeds)},
        "raw counts, the more frequent topic first": (raw_counts(graph), (0, 0)),
    }
    print("| mAP / direction | tuning half | other half | all topics |\n|---|---|---|---|")
    met = True
    for name, (scores, targets) in runs.items():
        figures = [measure(scores, truth, topics) for topics in (even, ~even, even | ~even)]
        print(f"| {name} | " + " | ".join(f"{a:.3f} / {b:.3f}" for a, b in figures) + " |")
        met &= bool(np.all(np.array(figures[-1]) >= targets))
    return met


def other_graphs():
    print("\n| mAP / direction, all topics | `breadth` with `--labels` | raw counts |\n|---|---|---|")
    for name in ("lecture_doc", "tutorial_doc", "both_50", "both_10"):
        graph, truth = load(name)
        everything = np.ones(len(truth), dtype=bool)
        figures = [measure(score(graph), truth, everything) for score in (generality.score_pairs, raw_counts)]
        print(f"| `{name}.csv` | " + " | ".join(f"{a:.3f} / {b:.3f}" for a, b in figures) + " |")


def speed():
    """Both train on each topic's 30 strongest edges.

    gensim needs 80 non-neighbours for every topic, and never ends its draws for a topic with a single edge.
    """
    from gensim.models.poincare import PoincareModel

    graph, _ = load()
    options = PoincareOptions(epochs=3, burn_in_epochs=1, exponent=0)
    weakest = np.sort(graph.counts, axis=1)[:, -31, None]
    counts = graph.counts * ((graph.counts > weakest) & (weakest > 0))
    edges = [(graph.ids[a], graph.ids[b]) for a, b in zip(*np.nonzero(counts), strict=True)]
    start = time.process_time()
    poincare.embed(counts, options)
    ours = time.process_time() - start
    print(f"\n| training, {len(edges):,} edges | CPU seconds | ours / this |\n|---|---|---|")
    print(f"| ours | {ours:.2f} | 1 |")
    ratios = []
    for batch in (10, 256):
        model = PoincareModel(
            edges,
            size=options.dimensions,
            alpha=options.learning_rate,
            negative=options.negatives,
            burn_in=options.burn_in_epochs,
        )
        start = time.process_time()
        model.train(options.epochs, batch_size=batch)
        theirs = time.process_time() - start
        ratios.append(ours / theirs)
        print(f"| gensim, batches of {batch} | {theirs:.2f} | {ratios[-1]:.3f} |")
    return max(ratios) <= 1


if __name__ == "__main__":
    with threadpool_limits(1):
        accurate = accuracy()
        other_graphs()
        sys.exit(0 if speed() and accurate else 1)
