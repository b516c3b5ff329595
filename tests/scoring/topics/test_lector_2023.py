"""The paper's equations, against figures worked out on paper and a dense version in plain loops."""

import math
from statistics import fmean, pstdev

import numpy as np
import pytest
from pytest import approx

from lector.scoring.topics.encoding import EncodedPassage, slide_vector
from lector.scoring.topics.methods import attentionrank, lector_2023
from lector.scoring.topics.options import ModelOptions, PaperOptions
from lector.scoring.topics.pipeline import read_corpus
from tests.scoring.topics.small import STRUCTURES, HashEncoder, deck

X, Y, NONE = [1.0, 0.0], [0.0, 1.0], np.zeros((0, 2))
THREE_TO_ONE = 1 / math.log(3)
"""The temperature at which the softmax of (1, 0) is (3/4, 1/4)."""


@pytest.mark.parametrize(
    ("deck_title", "title", "body", "expected"),
    [
        # p = (3/4, 1/4), and w = 3/4 (3/4, 1/4) + 1/4 (1/4, 3/4).
        ([X], [X, Y], [X, Y], [10 / 16, 6 / 16]),
        ([X], [X, Y], NONE, [3 / 4, 1 / 4]),
        ([X], NONE, [X, Y], [3 / 4, 1 / 4]),
        # Down the columns (3/4, 1/4), (3/4, 1/4), (1/4, 3/4), so the deck's words weigh (7/12, 5/12).
        # Along the rows (3/7, 3/7, 1/7) and (1/5, 1/5, 3/5), so p = (1/3, 1/3, 1/3).
        ([X, Y], [X, X, Y], NONE, [2 / 3, 1 / 3]),
        ([X], NONE, NONE, [0, 0]),
    ],
)
def test_the_slide_vector(deck_title, title, body, expected):
    assert slide_vector(*map(np.array, (deck_title, title, body)), THREE_TO_ONE) == approx(expected)


class TwoWords:
    """`heap` is X and receives 2 in the upper layers, 5 in the last; `stack` is Y, with 1 and 7."""

    def encode(self, passages):
        table = {"heap": [*X, 2, 5], "stack": [*Y, 1, 7], "": [9, 9, 9, 9]}
        for passage in passages:
            rows = np.array([table[word.key] for word in passage.words], dtype=float)
            yield EncodedPassage(rows[:, :2], rows[:, 2], rows[:, 3])


def two_slides(**parameters):
    options = ModelOptions(method="paper", paper=PaperOptions(phi=THREE_TO_ONE, **parameters))
    corpus = read_corpus([deck("heap\nheap\nstack", "stack\nheap")], options)
    assert [term.phrase for term in corpus.terms] == ["heap", "stack"]
    return corpus, options, lector_2023.factorise(corpus, options.paper, TwoWords())


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({}, [[4 / 3, 1 / 2], [2 / 2, 1 / 2]]),
        ({"k": 3}, [[4 * 3 / 5, 3 / 4], [2 * 3 / 4, 3 / 4]]),
        ({"frequency": "course"}, [[4 / 4, 1 / 3], [2 / 4, 1 / 3]]),
        ({"attention": "last"}, [[10 / 3, 7 / 2], [5 / 2, 7 / 2]]),
    ],
)
def test_importance_is_attention_times_k_over_k_plus_f(parameters, expected):
    assert two_slides(**parameters)[2].importance.toarray() == approx(np.array(expected))


@pytest.mark.parametrize("beta", [0, 0.9, 1])
def test_similarity_sums_cosines_over_the_course_and_divides_by_n_to_the_beta(beta):
    factors = two_slides(beta=beta)[2]
    # The slides' vectors are (3/4, 1/4) and X; heap occurs three times and stack twice.
    cosines = np.array([[3 / math.sqrt(10), 1 / math.sqrt(10)], [1, 0]])
    assert factors.slides @ factors.terms.T == approx(cosines * [3 / 3**beta, 2 / 2**beta])


def test_the_2023_form_mixes_raw_scores_and_ranks_by_column_sums():
    corpus, options, _ = two_slides(d=0.25, beta=1, frequency="course", standardise=False, relevance=1)
    heap, stack = (1 + 1 / 2, 3 / math.sqrt(10) + 1), (1 / 3 + 1 / 3, 1 / math.sqrt(10))
    expected = [0.25 * importance + 0.75 * similarity for importance, similarity in (heap, stack)]
    assert lector_2023.score(corpus, options, TwoWords()).course == approx(expected)


@pytest.mark.parametrize("d", [0, 0.7, 1])
def test_z_scores_from_the_factors_equal_those_of_the_dense_matrix(d):
    options = ModelOptions(method="paper", paper=PaperOptions(d=d))
    # More slides than one block of rows holds.
    factors = lector_2023.factorise(read_corpus(STRUCTURES * 12, options), options.paper, HashEncoder())

    def z_scores(matrix):
        cells = matrix.ravel().tolist()
        return (matrix - fmean(cells)) / pstdev(cells)

    dense = d * z_scores(factors.importance.toarray()) + (1 - d) * z_scores(factors.slides @ factors.terms.T)
    assert np.array(list(factors.rows(options.paper))) == approx(dense)


def test_each_deck_is_read_under_its_own_first_title():
    options = ModelOptions(method="paper", paper=PaperOptions(phi=THREE_TO_ONE))
    corpus = read_corpus([deck("heap", "heap stack"), deck("", "stack", "heap stack")], options)
    slides = lector_2023.factorise(corpus, options.paper, TwoWords()).slides
    assert slides[[1, 4]] * math.sqrt(10) == approx(np.array([[3, 1], [1, 3]]))


def test_marginal_relevance_puts_a_near_copy_behind_a_weaker_but_different_term():
    row, directions = np.array([10.0, 9.0, 6.0]), np.array([X, X, Y])
    chosen = lector_2023.marginal_relevance(row, directions, 0.7, 3)
    assert list(chosen.items()) == [(0, approx(0.7)), (2, approx(0.42)), (1, approx(0.63 - 0.3))]
    assert list(lector_2023.marginal_relevance(row, directions, 1, 2)) == [0, 1]


def test_cross_attention_of_one_word_and_one_sentence():
    # R = K = 1, so U = C = (1, 2), V = D = (3, 1), and the sum is (3 + 1 + 3 + 9, 1 + 2 + 2 + 1).
    found = attentionrank.cross_attention(np.array([[1.0, 2.0]]), [np.array([[3.0, 1.0]])])
    assert found == approx((16 * 1 + 6 * 2) / math.hypot(16, 6) / math.hypot(1, 2))


def test_cross_attention_equals_the_equations_in_plain_loops():
    def softmax(values):
        return [math.exp(value) / sum(map(math.exp, values)) for value in values]

    def blend(shares, rows):
        return sum(share * row for share, row in zip(shares, rows, strict=True))

    def pool(rows):
        return sum(blend(softmax([a @ b for b in rows]), rows) for a in rows) / len(rows)

    def attended(words):
        returned = [blend(softmax([d @ c for d in words]), words) for c in candidate]
        for d in words:
            shares = softmax([d @ c for c in candidate])
            u, v = blend(shares, candidate), blend(shares, returned)
            yield (d + u + d * u + d * v) / 4

    candidate, *sentences = (np.random.default_rng(n).normal(size=(n, 3)) for n in (2, 3, 4))
    document, mean = pool([pool(list(attended(words))) for words in sentences]), candidate.mean(axis=0)
    expected = document @ mean / math.hypot(*document) / math.hypot(*mean)
    assert attentionrank.cross_attention(candidate, sentences) == approx(expected)


def test_attentionrank_gives_four_fifths_to_the_last_layer():
    options = ModelOptions(method="attentionrank")
    corpus = read_corpus([deck("heap\nheap\nstack")], options)
    # Heap receives 10 against 7 and is nearer to the document. Written once, it receives 5 and ties.
    assert attentionrank.score(corpus, options, TwoWords()).slides == [{0: approx(1), 1: approx(0)}]
    corpus = read_corpus([deck("heap\nstack")], options)
    heap, stack = attentionrank.score(corpus, options, TwoWords()).course
    assert heap <= 0.2 and stack >= 0.8
