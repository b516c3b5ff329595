import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lector.scoring.errors import LectorError, UsageError
from lector.scoring.matrix import Matrix, Topic
from lector.scoring.slides import Deck, Slide
from lector.scoring.upcoming.corrav import (
    CorrAvOptions,
    bm25,
    context_probabilities,
    correlation,
    mixture_weights,
)
from lector.scoring.upcoming.forecast import (
    METHODS,
    decayed,
    frequency,
    recency,
    upcoming_lda_topics,
    upcoming_topics,
)
from lector.scoring.upcoming.occurrences import TopicOccurrences
from tests.benchmarks.upcoming_threshold import fit_threshold, held_out_thresholds

WORDS = ("stack", "queue", "heap", "再帰")
MATRIX = Matrix(tuple(Topic(word, word, 1.0, "en") for word in WORDS), ())


def decks(*lectures):
    return [Deck("deck", tuple(Slide("", body) for body in lecture)) for lecture in lectures]


def test_the_baselines_on_a_worked_example():
    counts = np.array([[7.0, 0, 0], [0, 1, 0], [0, 3, 0]])
    assert recency(counts).tolist() == [1, 3, 0]
    assert frequency(counts).tolist() == [7, 4, 0]
    assert decayed(counts) == pytest.approx([math.log(8) / 4, math.log(2) / 2 + math.log(4), 0])


def test_a_running_topic_ranks_above_a_finished_one():
    course = decks(["Stacks stack stack stack"], ["再帰とは"], ["再帰の例", "再帰"], ["heap"])
    ranked = upcoming_topics(course, MATRIX, 3)
    assert [(t.topic, t.last_lecture, t.mentions) for t in ranked] == [("再帰", 3, 3), ("stack", 1, 4)]


def test_unwritten_topics_do_not_use_up_the_candidates():
    assert [t.topic for t in upcoming_topics(decks(["再帰 heap"]), MATRIX, 1, among=1)] == ["heap"]


LECTURE = st.lists(st.lists(st.sampled_from([*WORDS, "\n"]), max_size=6).map(" ".join), max_size=3)


@pytest.mark.parametrize("method", METHODS)
@settings(derandomize=True, deadline=None, max_examples=15)
@given(past=st.lists(LECTURE, min_size=1, max_size=3), future=LECTURE)
def test_later_lectures_change_nothing(method, past, future):
    ranked = upcoming_topics(decks(*past), MATRIX, len(past), method=method)
    assert ranked == upcoming_topics(decks(*past, future), MATRIX, len(past), method=method)
    assert all(math.isfinite(topic.score) for topic in ranked)
    assert {topic.topic for topic in ranked} == {word for word in WORDS if word in str(past)}


@pytest.mark.parametrize("after", [-1, 0, 3])
def test_a_lecture_that_the_course_lacks_is_refused(after):
    with pytest.raises(UsageError, match="lectures 1 to 2"):
        upcoming_topics(decks([], []), MATRIX, after)


def test_bm25_on_a_worked_example():
    scores = bm25(np.array([[2.0, 0], [1, 1]]))
    assert scores[0].tolist() == pytest.approx([math.log(1.2) * 2 * 2.2 / 3.2, 0])
    assert scores[1, 1] == pytest.approx(math.log(2))


def test_mixture_weights_follow_the_contexts_shares():
    sentences = [frozenset({1})] * 6 + [frozenset({2})] * 2
    assert mixture_weights(sentences, 5) == pytest.approx({1: 0.75, 2: 0.25}, abs=1e-3)
    assert mixture_weights(sentences, 1) == {1: 1}


def test_the_printed_form_weighs_early_lectures_more():
    history = TopicOccurrences(MATRIX.topics, ((((0,), (1,)),), (((0,), (2,)),)))
    printed = context_probabilities(history, 5, plain_mean=False)[0]
    mean = context_probabilities(history, 5, plain_mean=True)[0]
    assert printed == pytest.approx({1: math.log(1.2), 2: math.log(1.2) / 2})
    assert mean == pytest.approx({1: math.log(1.2) / 2, 2: math.log(1.2) / 2})


def test_an_lda_topics_word_takes_the_context_most_probable_in_the_lda_topic():
    lda_topic = np.array([0.6, 0.3, 0.1])
    contexts = [{1: 0.2, 2: 0.9}, {0: 0.1, 2: 0.5}, {}]
    assert correlation(lda_topic, contexts, 1) == pytest.approx(np.corrcoef(lda_topic, [0.2, 0.5, 0])[0, 1])
    assert correlation(lda_topic, [{}, {}, {}], 1) == 0


def test_lda_topics_are_the_words_that_go_together():
    course = decks(["stack queue"] * 9, ["heap 再帰"] * 9)
    first, second = upcoming_lda_topics(course, MATRIX, 2, CorrAvOptions(lda_topics=2, threshold=0))
    assert (set(first.words[:2]), first.continues) == ({"stack", "queue"}, True)
    assert (set(second.words[:2]), second.continues) == ({"heap", "再帰"}, False)


def test_a_held_out_course_has_no_say_in_its_threshold():
    low, high = (np.array([0.1, 0.3]), np.array([0, 1])), (np.array([0.6, 0.8]), np.array([False, True]))
    assert held_out_thresholds([low, high]) == pytest.approx([0.7, 0.2])
    with pytest.raises(LectorError, match="two courses"):
        held_out_thresholds([low])


def test_the_threshold_may_accept_all_or_none():
    scores = np.array([0.1, 0.3])
    assert fit_threshold([(scores, np.ones(2))]) < 0.1
    assert fit_threshold([(scores, np.zeros(2))]) >= 0.3
