import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lector.scoring.prerequisites import generality, poincare
from lector.scoring.prerequisites.generality import likeness
from lector.scoring.prerequisites.graph import Graph
from lector.scoring.prerequisites.methods import ranked_pairs, small_graph
from lector.scoring.prerequisites.poincare import PoincareOptions
from tests.benchmarks.prerequisites import load, measure

QUICK = PoincareOptions(epochs=3, burn_in_epochs=1)


def graph_of(counts, labels=None):
    upper = np.triu(np.asarray(counts, dtype=float), 1)
    return Graph(tuple(f"t{n}" for n in range(len(upper))), upper + upper.T, labels)


def tree():
    """t0 is the root, t1 to t3 its branches, and each branch has four leaves."""
    counts = np.zeros((16, 16))
    counts[0, 1:4], counts[0, 4:] = 30, 3
    for leaf in range(4, 16):
        counts[leaf // 4, leaf] = 10
    return graph_of(counts)


def test_poincare_puts_the_root_in_the_middle_and_a_leaf_by_its_branch():
    scores = poincare.score_pairs(tree())
    assert (scores[1:, 0] > scores[0, 1:]).all()
    assert [1 + scores[leaf, 1:4].argmax() for leaf in range(4, 16)] == [n // 4 for n in range(4, 16)]


def test_poincare_repeats_with_its_seed():
    first, again = (poincare.embed(tree().counts, QUICK) for _ in range(2))
    assert (first == again).all()
    assert (first != poincare.embed(tree().counts, QUICK.model_copy(update={"seed": 1}))).any()


def test_the_gradient_is_that_of_the_softmax_loss():
    points = np.random.default_rng(0).uniform(-0.4, 0.4, (7, 3))
    heads, tails, negatives = np.array([0, 0, 1, 2]), np.array([1, 3, 0, 4]), np.array([0, 3, 5, 5])

    def loss(at):
        near = np.exp(-poincare.distances(at))
        rivals = [near[head, negatives[negatives != head]].sum() for head in heads]
        return -np.log(near[heads, tails] / (near[heads, tails] + rivals)).sum()

    nudges = np.eye(points.size).reshape(-1, *points.shape) * 1e-6
    numeric = np.reshape([(loss(points + n) - loss(points - n)) / 2e-6 for n in nudges], points.shape)
    moved, slopes = poincare.gradient(points, heads, tails, negatives)
    assert moved.tolist() == [0, 1, 2, 3, 4, 5]
    assert slopes == pytest.approx(numeric[moved], abs=1e-5)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(2, 6).flatmap(lambda n: arrays(float, (n, n), elements=st.floats(0, 1e18))))
def test_scores_are_finite_for_any_counts(counts):
    graph = graph_of(counts)
    for scores in (generality.score_pairs(graph), poincare.score_pairs(graph, QUICK)):
        assert ((scores >= 0) & (scores <= 1)).all()


def test_the_unit_of_the_counts_does_not_matter():
    assert generality.score_pairs(graph_of(tree().counts / 1000)) == pytest.approx(
        generality.score_pairs(tree())
    )


def test_a_like_name_breaks_a_tie():
    graph = graph_of(np.ones((3, 3)), ("spectral clustering", "parsing", "clustering"))
    assert generality.relatedness(graph)[0, 2] > generality.relatedness(graph)[0, 1]
    alike = likeness(["モンテカルロ法", "マルコフ連鎖モンテカルロ法", "温度", ""])[0]
    assert alike[1] > 0.3
    assert alike[2:].tolist() == [0, 0]


def test_every_ordered_pair_is_listed_once_best_first():
    pairs = ranked_pairs(("a", "b"), np.array([[9, 0.1], [0.7, 9]]))
    assert [(p.prerequisite, p.topic, p.score) for p in pairs] == [("a", "b", 0.7), ("b", "a", 0.1)]


def test_equal_labels_stay_apart_in_the_small_graph():
    [edge] = small_graph(graph_of(np.ones((2, 2)), ("set", "set")), np.array([[0, 0.1], [0.7, 0]]), 30)
    assert (edge.prerequisite, edge.topic) == ("set (t0)", "set (t1)")


def test_the_measures_on_a_worked_example():
    scores = np.array([[9, 3, 2, 1], [0] * 4, [0] * 4, [5, 0, 0, 0]])
    truth = np.zeros((4, 4), dtype=bool)
    truth[0, [1, 3]] = True
    assert measure(scores, truth, np.ones(4, dtype=bool)) == pytest.approx(((1 + 2 / 3) / 2, 0.5))


@pytest.mark.slow
@pytest.mark.usefixtures("shared")
@pytest.mark.parametrize(("method", "least"), [(generality, (0.21, 0.65)), (poincare, (0.17, 0.60))])
def test_accuracy_on_lecturebank(method, least):
    graph, truth = load()
    precision, direction = measure(method.score_pairs(graph), truth, np.ones(len(truth), dtype=bool))
    assert precision >= least[0]
    assert direction >= least[1]
