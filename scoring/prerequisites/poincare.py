"""Poincaré embeddings of a co-occurrence graph (Nickel and Kiela 2017; for prerequisites, Löffel 2019)."""

import numpy as np
from pydantic import Field

from lector.scoring.arrays import Floats, Ints
from lector.scoring.prerequisites.graph import Graph, precedence
from lector.scoring.settings_base import SettingsGroup

_RIM = 1 - 1e-5
_LARGEST_BATCH = 256


class PoincareOptions(SettingsGroup):
    """The parameters for training the embedding and scoring pairs from it."""

    dimensions: int = Field(default=50, ge=2, le=100, description="Dimensions of the ball.")
    exponent: float = Field(
        default=0.5, ge=0, le=2, description="Edges are drawn in proportion to count^exponent."
    )
    learning_rate: float = Field(
        default=0.2, gt=0, description="First step size; a tenth of it during burn-in."
    )
    negatives: int = Field(default=80, ge=1, description="Random topics that each edge is contrasted with.")
    epochs: int = Field(
        default=100, ge=1, description="Passes after burn-in, each of as many draws as edges."
    )
    burn_in_epochs: int = Field(default=10, ge=0, description="Slow passes that fix the angles first.")
    regularisation: float = Field(
        default=0.1, ge=0, description="Pull towards the centre at each draw of a topic."
    )
    norm_weight: float = Field(default=0.1, gt=0, description="How far a smaller norm raises a score.")
    seed: int = Field(default=0, ge=0, description="Seed of the draws.")


def score_pairs(graph: Graph, options: PoincareOptions | None = None) -> Floats:
    """Return `scores[topic, prerequisite]` in (0, 1]: high for near topics and towards the smaller norm."""
    options = options or PoincareOptions()
    points = embed(graph.counts, options)
    radii = 2 * np.arctanh(np.linalg.norm(points, axis=1))
    return np.exp(-distances(points)) * precedence(-options.norm_weight * radii)


def distances(points: Floats) -> Floats:
    """Return the hyperbolic distance between every two points."""
    squares = (points**2).sum(axis=1)
    gaps = np.maximum(squares[:, None] + squares[None, :] - 2 * points @ points.T, 0)
    return np.asarray(np.arccosh(1 + 2 * gaps / np.outer(1 - squares, 1 - squares)))


def embed(counts: Floats, options: PoincareOptions) -> Floats:
    """Place each topic inside the unit ball by Riemannian SGD. Equal seeds give equal points."""
    random = np.random.default_rng(options.seed)
    points = random.uniform(-1e-3, 1e-3, (len(counts), options.dimensions))
    heads, tails = np.nonzero(counts)
    if not len(heads):
        return points
    chances = (counts[heads, tails] / counts.max()) ** options.exponent
    batch = int(np.clip(len(heads) // 20, 10, _LARGEST_BATCH))
    # The rate falls, since in hyperbolic space the noise of the draws carries points outwards.
    schedule = [0.1] * options.burn_in_epochs + [1 - n / options.epochs for n in range(options.epochs)]
    for rate in options.learning_rate * np.array(schedule):
        drawn = random.choice(len(heads), len(heads), p=chances / chances.sum())
        for edges in np.array_split(drawn, -(-len(drawn) // batch)):
            # A co-occurrence graph is nearly complete, so negatives cannot be limited to non-neighbours.
            negatives = random.integers(len(counts), size=options.negatives)
            _descend(points, heads[edges], tails[edges], negatives, rate, options.regularisation)
    return points


def _descend(points: Floats, heads: Ints, tails: Ints, negatives: Ints, rate: float, pull: float) -> None:
    moved, slopes = gradient(points, heads, tails, negatives)
    before = points[moved]
    draws = np.bincount(np.concatenate([heads, tails]), minlength=len(points))[moved]
    half_room = (1 - (before**2).sum(axis=1, keepdims=True)) / 2
    # Without the pull every point drifts to the rim, where norms no longer differ.
    step = rate * half_room * (half_room * slopes + pull * draws[:, None] * before)
    # A frequent topic fills much of a batch; its summed step would overshoot.
    after = before - step / (1 + draws + len(heads) / len(negatives))[:, None]
    points[moved] = after / np.maximum(np.linalg.norm(after, axis=1, keepdims=True) / _RIM, 1)


def gradient(points: Floats, heads: Ints, tails: Ints, negatives: Ints) -> tuple[Ints, Floats]:
    """Return the topics involved, and for each the Euclidean gradient of the batch's loss.

    An edge loses -log softmax(-distance) of its tail among the tail and the negatives, the head left out. The
    batch shares its negatives, so the work is a few matrix products over its distinct topics.
    """
    moved, slots = np.unique(np.concatenate([heads, tails, negatives]), return_inverse=True)
    head, tail, negative = np.split(slots, [len(heads), 2 * len(heads)])
    rows, row = np.unique(head, return_inverse=True)
    x = points[moved]
    room = 1 - (x**2).sum(axis=1)
    gaps = np.maximum(2 - room[rows, None] - room - 2 * x[rows] @ x.T, 1e-12)
    scale = 2 / np.outer(room[rows], room)
    excess = gaps * scale
    sinh = np.sqrt(excess * (excess + 2))
    nearness = 1 / (1 + excess + sinh)  # exp(-distance)
    rivals = nearness * np.bincount(negative, minlength=len(moved))
    rivals[np.arange(len(rows)), rows] = 0
    totals = nearness[row, tail] + rivals.sum(axis=1)[row]
    by_distance = -rivals * np.bincount(row, 1 / totals)[:, None]
    np.add.at(by_distance, (row, tail), 1 - nearness[row, tail] / totals)
    pull = 2 * by_distance * scale / sinh
    outward = pull * gaps
    slopes = (pull.sum(axis=0) + outward.sum(axis=0) / room)[:, None] * x - pull.T @ x[rows]
    slopes[rows] += (pull.sum(axis=1) + outward.sum(axis=1) / room[rows])[:, None] * x[rows] - pull @ x
    return moved, slopes
