"""What every method promises of its matrix, and the baselines' arithmetic."""

import math
import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from lector.scoring.errors import UsageError
from lector.scoring.slides import Section
from lector.scoring.topics.pipeline import METHODS, compute_matrix
from tests.scoring.topics.small import STRUCTURES, deck, matrix_of, phrases, weights

PIECES = ["heap", "Binary heap", "of", "the", "Example", "Agenda", "(", ")", "BH", "乱数", "の", "x =", "7"]
PIECES += ["\n", "\n", "𝑑𝑡", "\ud800", "\0", "’s", "-", "🙂", "\u0301"]
PIECES += ["pre-'s", "x-’s", "a-", ".", "_", "・", "ー", "ﾞ", "ß", "İ", "Ⅱ", "²", "細胞", "B", "die", "\u2028"]
# Pieces also meet without a space, and beside any character at all, since that is where words break.
PAGES = st.lists(st.sampled_from([*PIECES, *" " * 20]) | st.characters(), max_size=16).map("".join)


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(decks=st.lists(st.lists(PAGES, max_size=5), max_size=3), per_slide=st.integers(1, 9))
def test_any_text_gives_weights_that_share_out_a_slide_or_none(method, decks, per_slide):
    matrix = matrix_of([deck(*pages) for pages in decks], method, per_slide=per_slide)
    assert list(map(len, matrix.weights)) == list(map(len, decks))
    scores = [topic.score for topic in matrix.topics]
    assert all(map(math.isfinite, scores)) and scores == sorted(scores, reverse=True)
    assert len({topic.key for topic in matrix.topics} - {""}) == len(matrix.topics)
    for row in (row for slides in matrix.weights for row in slides if row):
        shares = [share for _, share in row]
        assert len(dict(row)) == len(row) <= per_slide
        assert sum(shares) == approx(1) and shares == sorted(shares, reverse=True) and shares[-1] > 0


@pytest.mark.parametrize("method", METHODS)
def test_no_character_breaks_a_word(method):
    pieces = [*PIECES, *map(chr, random.Random(1).sample(range(0x30000), 60))]
    pages = ["".join(random.Random(seed).choices(pieces, k=12)) for seed in range(120)]
    assert len(matrix_of([deck(*pages)], method).weights[0]) == len(pages)


@pytest.mark.parametrize("language", ["de", "es", "fr", "it", "zh", "?"])
def test_no_character_breaks_a_language_or_the_name_of_a_section(language):
    chance = random.Random(language)
    pieces = [*PIECES, "l'", "de", "der", "-ce", *" " * 30, *map(chr, chance.sample(range(0x30000), 40))]
    pages = ["".join(chance.choices(pieces, k=12)) for _ in range(60)]
    sections = tuple(Section(chance.randint(1, 60), name, chance.randint(0, 2)) for name in pages[:12])
    marked = replace(deck(*pages), sections=sections, headings=tuple(pages[:3]))
    assert len(matrix_of([marked], language=language).weights[0]) == len(pages)


@pytest.mark.parametrize("method", METHODS)
def test_only_the_blank_slide_has_no_topic(method):
    rows = [row for slides in matrix_of(STRUCTURES, method).weights for row in slides]
    assert list(map(bool, rows)) == [True, True, True, False, True, True]


def test_a_method_that_needs_an_encoder_says_so():
    with pytest.raises(UsageError, match="needs an encoder"):
        compute_matrix(STRUCTURES)


def test_binary_shares_evenly_among_nouns_and_pairs():
    matrix = matrix_of([deck("heap\nthe heap of a priority queue", "heap")], "binary")
    assert weights(matrix, 1) == dict.fromkeys(["heap", "priority", "priority queue", "queue"], 0.25)
    assert [topic.score for topic in matrix.topics] == [2, 1, 1, 1]


def test_tfidf():
    matrix = matrix_of([deck("heap\nheap\nstack", "heap")], "tfidf")
    heap, stack = 2 * 1, 1 + math.log(3 / 2)
    assert weights(matrix, 1) == approx({"heap": heap / (heap + stack), "stack": stack / (heap + stack)})
    assert matrix.topics[0].score == approx(heap / math.hypot(heap, stack) + 1)


def test_titles_puts_the_titles_whole_phrase_before_any_repetition():
    matrix = matrix_of([deck("Priority queue\nheap\nheap\nheap\nstack")], "titles")
    assert phrases(matrix) == ["priority queue", "heap", "stack"]
