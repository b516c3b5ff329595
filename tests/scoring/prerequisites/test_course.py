from collections import Counter
from graphlib import TopologicalSorter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lector.scoring.errors import UsageError
from lector.scoring.matrix import Matrix, Topic
from lector.scoring.prerequisites.course import find_prerequisites
from lector.scoring.prerequisites.graph import prune
from lector.scoring.slides import Deck, Slide


def course(*lectures, pinned=()):
    """Each slide is "title: body", and all its weight is on its title."""
    decks = [Deck("deck", tuple(Slide(*text.partition(":")[::2]) for text in texts)) for texts in lectures]
    names = sorted({slide.title for deck in decks for slide in deck.slides} - {""} | set(pinned))
    weights = tuple(
        tuple(((names.index(s.title), 1.0),) if s.title else () for s in deck.slides) for deck in decks
    )
    return decks, Matrix(tuple(Topic(name, name, 1.0, "en") for name in names), weights)


def pairs(edges):
    return {(edge.prerequisite, edge.topic) for edge in edges}


def test_a_topic_builds_on_the_earlier_one_that_it_uses():
    found = find_prerequisites(*course(["stack"], ["colour"], ["recursion: a stack"] * 5))
    assert pairs(found) == {("stack", "recursion")}


def test_a_preview_does_not_introduce_a_topic():
    found = find_prerequisites(*course([": next week recursion", "stack"], ["recursion: a stack"] * 2))
    assert pairs(found) == {("stack", "recursion")}


def test_a_topic_builds_on_the_earlier_one_in_its_name():
    assert pairs(find_prerequisites(*course(["search"], ["binary search: halves"]))) == {
        ("search", "binary search")
    }
    assert find_prerequisites(*course(["binary search"], ["search"])) == []


@pytest.mark.parametrize(
    "slides",
    [
        ["heap", "array", "array"],
        ["heap", "array: a heap"],
        ["heap: an array", "heap", "array: a heap", "array: a heap"],
        ["heap", "array: a heap", "array", "array"],
        ["data", *[": data"] * 10, "array: data", "array: data"],
    ],
    ids=[
        "neighbours",
        "a single slide",
        "each uses the other",
        "a passing mention",
        "a word that is everywhere",
    ],
)
def test_weaker_signs_give_no_edge(slides):
    assert find_prerequisites(*course(slides)) == []


def test_a_pinned_topic_that_no_slide_has_gets_no_edge():
    assert find_prerequisites(*course(["binary search"], pinned=["binary search tree"])) == []


@pytest.mark.parametrize("method", ["breadth", "poincare"])
@pytest.mark.parametrize("lectures", [(), ([],), ([""],), (["stack"],), (["stack"], [], ["colour"])])
def test_too_little_gives_no_edge(lectures, method):
    assert find_prerequisites(*course(*lectures), method=method) == []


def test_an_unknown_method_lists_the_known():
    with pytest.raises(UsageError, match="breadth, poincare"):
        find_prerequisites(*course(), method="euclid")


def test_an_implied_edge_is_dropped():
    scores = np.array([[0, 0, 0], [0.5, 0, 0], [0.9, 0.6, 0]])
    assert pairs(prune("abc", scores)) == {("a", "b"), ("b", "c")}


def test_a_cycle_loses_its_weakest_edge():
    scores = np.array([[0, 0, 0.2], [0.5, 0, 0], [0, 0.6, 0]])
    assert pairs(prune("abc", scores)) == {("a", "b"), ("b", "c")}


@settings(derandomize=True, deadline=None, max_examples=60)
@given(arrays(float, (7, 7), elements=st.floats(0, 1), fill=st.nothing()))
def test_any_scores_give_a_small_graph_without_cycles(scores):
    edges = prune("abcdefg", scores)
    needs = {topic: [e.prerequisite for e in edges if e.topic == topic] for topic in "abcdefg"}
    assert len(list(TopologicalSorter(needs).static_order())) == 7
    assert all(count <= 2 for count in Counter(edge.topic for edge in edges).values())
    assert bool(edges) == (scores != scores.T).any()
