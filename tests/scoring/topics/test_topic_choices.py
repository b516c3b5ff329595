"""The teacher's choices: pin, hide, merge and a fixed list."""

import pytest
from pytest import approx

from lector.scoring.topics.pipeline import METHODS
from tests.scoring.topics.small import STRUCTURES, deck, leaders, matrix_of, phrases, weights

every_method = pytest.mark.parametrize("method", METHODS)


@every_method
def test_a_pinned_topic_comes_first_and_has_a_place_where_it_is_written(method):
    matrix = matrix_of(STRUCTURES, method, per_slide=2, pin=["In Order"])
    assert matrix.topics[0].phrase == "In Order"
    assert "in order" in weights(matrix, 1, deck=1)


@every_method
def test_a_pinned_topic_that_no_slide_has_is_listed_and_gets_no_time(method):
    matrix = matrix_of(STRUCTURES, method, pin=["skip list"])
    assert phrases(matrix)[0] == "skip list"
    assert min(topic for slides in matrix.weights for row in slides for topic, _ in row) > 0


@every_method
def test_a_hidden_topic_leaves_its_share_to_the_others(method):
    assert "rotation" in weights(matrix_of(STRUCTURES, method, per_slide=9), 2, deck=1)
    matrix = matrix_of(STRUCTURES, method, hide=[" ROTATIONS "])
    assert "rotation" not in phrases(matrix)
    assert sum(weights(matrix, 2, deck=1).values()) == approx(1)


@every_method
def test_a_new_name_leaves_a_topics_weights_as_they_were(method):
    before = matrix_of(STRUCTURES, method, per_slide=20)
    after = matrix_of(STRUCTURES, method, per_slide=20, merge=[["Turning", "rotation"]])
    assert weights(after, 2, deck=1)["turning"] == approx(weights(before, 2, deck=1)["rotation"])


def test_hiding_an_acronym_hides_its_term():
    assert "binary search tree" not in phrases(matrix_of(STRUCTURES, hide=["BST"]))


def test_hiding_wins_over_pinning():
    assert "rotation" not in phrases(matrix_of(STRUCTURES, pin=["rotation"], hide=["rotation"]))


@every_method
def test_merged_topics_take_the_first_phrase_even_if_no_slide_has_it(method):
    matrix = matrix_of([deck("Heap", "Stack", "Queue")], method, merge=[["Container", "heaps", "stack"]])
    assert leaders(matrix) == ["container", "container", "queue"]
    assert sorted(phrases(matrix)) == ["container", "queue"]


def test_merges_that_overlap_join():
    merge = [["heap", "stack"], ["queue", "list"], ["stack", "list"]]
    assert leaders(matrix_of([deck("Heap", "Stack", "Queue", "List")], merge=merge)) == ["heap"] * 4


def test_choices_without_a_letter_change_nothing():
    assert matrix_of(STRUCTURES, pin=["", "?"], hide=[" "], merge=[[], ["-"]]) == matrix_of(STRUCTURES)


@every_method
def test_a_fixed_list_gives_those_topics_and_no_other(method):
    matrix = matrix_of(STRUCTURES, method, fixed=[["Hashing", "hash table"], ["tree", "BST"], ["graph"]])
    assert sorted(phrases(matrix)) == ["graph", "hashing", "tree"]
    assert (leaders(matrix)[0], leaders(matrix, 1)[0]) == ("hashing", "tree")


@every_method
def test_a_fixed_list_that_no_slide_has_leaves_all_time_unassigned(method):
    matrix = matrix_of(STRUCTURES, method, fixed=[["graph"]])
    assert phrases(matrix) == ["graph"]
    assert {len(row) for slides in matrix.weights for row in slides} == {0}


@pytest.mark.parametrize(
    "name", ["A*", "C++", "R", "Node.js", "TCP/IP", "R&D", "O(n)", "big O", "2 進数", "分割して統治"]
)
def test_a_fixed_topic_need_be_no_noun_phrase(name):
    matrix = matrix_of([deck(f"Notes\nSee {name} here")], fixed=[[name]])
    assert weights(matrix, 1) == {name.lower(): 1}
