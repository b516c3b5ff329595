import pytest
from pytest import approx

from lector.scoring.matrix import Matrix, Topic
from lector.scoring.topics.metrics import comparable, course_scores, f_score, slide_score


@pytest.mark.parametrize(
    ("one", "other"),
    [("K-Means", "k means"), ("ＳＩＭＤ化", "simd化"), ("queries", "query"), ("Classes", "class")],
)
def test_phrases_are_compared_without_case_width_spaces_and_plurals(one, other):
    assert comparable(one) == comparable(other)


def test_a_part_of_a_label_is_no_hit():
    assert f_score(["search", "local search tree"], [["local search"]], 2) == 0


def test_f_is_twice_the_hits_over_n_and_the_labels():
    labels = [["heap"], ["stack"], ["queue"]]
    assert f_score(["heap", "tree", "stack"], labels, 2) == approx(200 * 1 / 5)
    assert f_score(["heap"], labels, 5) == approx(200 * 1 / 8), "a short list gains nothing"


def test_two_spellings_of_one_label_are_one_hit():
    assert f_score(["SVM", "support vector machines"], [["support vector machine", "SVM"]], 2) == approx(
        200 / 3
    )


def test_the_course_figures():
    found = course_scores(["heap", "tree", "stack"], [["heap"], ["stack"]])
    assert (found.at_5, found.at_10, found.at_15, found.best) == approx((400 / 7, 400 / 12, 400 / 17, 80))
    assert found.mean == approx((200 / 3 + 200 / 4 + sum(400 / (n + 2) for n in range(3, 101))) / 100)


def test_the_slide_figure_takes_three_topics_and_only_labelled_slides():
    topics = tuple(Topic(phrase, phrase, 0, "en") for phrase in ("a", "b", "c", "d"))
    every = ((0, 0.4), (1, 0.3), (2, 0.2), (3, 0.1))
    labels = {(0, 1): [["c"], ["d"]], (0, 2): [["a"]]}
    assert slide_score(Matrix(topics, ((every, (), every),)), labels) == approx((200 / 5 + 0) / 2)
