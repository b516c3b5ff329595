"""The default method, on the faults that real decks have."""

import math
from dataclasses import replace

import pytest
from pytest import approx

from lector.scoring.slides import Section
from lector.scoring.topics.explanation import explain_slide
from lector.scoring.topics.options import ModelOptions
from lector.scoring.topics.pipeline import read_corpus
from tests.scoring.topics.small import STRUCTURES, HashEncoder, deck, leaders, matrix_of, phrases, weights


def test_slides_lead_with_their_subject_and_an_example_inherits_one():
    assert leaders(matrix_of(STRUCTURES)) == ["hash table", "hash function", "hash function", None]


@pytest.mark.parametrize(
    ("page", "term"),
    [
        ("Hidden Markov models\nA hidden Markov model has states.", "hidden markov model"),
        ("Quicksort example\nWe run quicksort.", "quicksort"),
        ("運動方程式\n運動方程式を解く", "運動方程式"),
        ("CPU スケジューリング\nCPUスケジューリングとは何か", "cpuスケジューリング"),
        ("docker compose\nこれを実行する", "docker compose"),
    ],
)
def test_a_term_is_taken_whole_without_its_fragments(page, term):
    first, *others = (phrase.replace(" ", "") for phrase in weights(matrix_of([deck(page)]), 1))
    assert first == term.replace(" ", "")
    assert not [other for other in others if other in first]


def test_a_term_may_hold_of():
    page = "Curse of dimensionality\nThe curse of dimensionality is real."
    assert leaders(matrix_of([deck(page)])) == ["curse of dimensionality"]


def test_a_slide_with_its_own_subject_takes_little_from_the_one_before_and_only_if_that_returns():
    pages = ["Binary search tree\nIt is sorted.", "Heapsort\nIt is fast and in place."]
    assert weights(matrix_of([deck(*pages)]), 2) == {"heapsort": 1}
    found = weights(matrix_of([deck(*pages, "Rotation\nIt balances a binary search tree.")]), 2)
    assert found["heapsort"] >= 2 * found["binary search tree"]


def test_a_short_deck_keeps_each_title_even_if_it_is_an_everyday_word():
    pages = ["Tax\nIncome tax brackets", "Price\nMarginal cost pricing", "Further reading\nMankiw"]
    matrix = matrix_of([deck(*pages)])
    assert "tax" in weights(matrix, 1) and "price" in weights(matrix, 2) and not weights(matrix, 3)


def test_stop_words_formal_nouns_and_formula_debris_are_no_topics():
    pages = [
        "Entropy\ndt = yy + exp(x1)\n𝑃𝑃 𝑑𝑡 0x1f3a9c",
        "Summary\nhttps://example.org/notes",
        "まとめ\nその場合のこと",
    ]
    assert phrases(matrix_of([deck(*pages)])) == ["entropy"]


def test_a_technical_word_beats_an_everyday_one_in_the_same_place():
    found = weights(matrix_of([deck("\nWe see the people and the eigenvalue.")]), 1)
    assert found["eigenvalue"] > 2 * found.get("people", 0)


def test_formulas_inherit_within_their_deck_and_a_page_number_does_not():
    matrix = matrix_of([deck("Fourier transform\nIt is linear.", "\nx = y + 1", "\n12"), deck("\nx = y + 2")])
    assert leaders(matrix) == ["fourier transform", "fourier transform", None]
    assert leaders(matrix, 1) == [None]


def test_overlays_are_pages_to_the_learner_and_one_slide_to_the_course():
    lines = ["Deadlock", "A mutex guards the buffer.", "A semaphore counts.", "A monitor hides the lock."]
    overlays, last = ["\n".join(lines[:end]) for end in (2, 3, 4)], "Paging\nA page table maps pages."
    built_up, plain = matrix_of([deck(*overlays, last)]), matrix_of([deck(overlays[-1], last)])
    assert built_up.topics == plain.topics
    assert built_up.weights[0] == (plain.weights[0][0],) * 3 + (plain.weights[0][1],)


def test_an_agenda_hands_no_topic_to_the_next_slide():
    matrix = matrix_of([deck("Outline\nPaging\nDeadlock", "\nx = 1", "Paging", "Deadlock")])
    assert leaders(matrix)[1:] == [None, "paging", "deadlock"]


def test_what_every_cover_says_is_not_the_subject_of_any():
    subjects = ["paging", "deadlock", "scheduler"]
    decks = [deck(f"Operating Systems: {s}\nNorthern University", f"{s}\nThe {s} matters.") for s in subjects]
    matrix = matrix_of(decks)
    assert [leaders(matrix, number)[0] for number in range(3)] == subjects
    assert "northern university" not in phrases(matrix)


def test_two_lectures_on_one_subject_keep_it():
    decks = [
        deck(f"Sorting {n}", f"{s}\nIt is a way of sorting.") for n, s in enumerate(("Heapsort", "Quicksort"))
    ]
    assert [leaders(matrix_of(decks), number)[0] for number in range(2)] == ["sorting"] * 2


def test_a_teacher_named_on_every_cover_is_no_topic_inside_either():
    decks = [deck(f"{s}\nNgozi Okonkwo", f"{s}\nIt matters.") for s in ("Paging", "Deadlock", "Scheduler")]
    matrix = matrix_of([*decks, deck("Mutex\nNgozi Okonkwo", "\nWrite to Ngozi Okonkwo")])
    assert set(phrases(matrix)) == {"paging", "deadlock", "scheduler", "mutex"}


MEMORY = deck(
    "Paging\nIt is a kind of virtual memory.",
    "Segmentation\nIt is older.",
    "Thrashing\nIt is slow.",
    "Deadlock\nIt never ends.",
)


def test_a_section_gives_its_name_to_its_own_slides():
    marked = replace(MEMORY, sections=(Section(1, "Virtual memory"), Section(4, "Locks")))
    matrix = matrix_of([marked])
    assert ["virtual memory" in weights(matrix, page) for page in (1, 2, 3, 4)] == [True, True, True, False]
    assert "virtual memory" not in weights(matrix_of([MEMORY]), 3)


@pytest.mark.parametrize(
    "sections",
    [[Section(1, "Default Section")], [Section(n, s.title) for n, s in enumerate(MEMORY.slides, 1)]],
)
def test_the_marks_that_an_exporter_writes_change_nothing(sections):
    plain = replace(MEMORY, slides=(*MEMORY.slides[:3], deck("Default\nIt is the default.").slides[0]))
    marked, unmarked = matrix_of([replace(plain, sections=tuple(sections))]), matrix_of([plain])
    assert (marked.topics, marked.weights) == (unmarked.topics, unmarked.weights)


def test_the_course_pages_name_for_a_deck_lifts_its_topic_and_moves_no_time():
    plain, named = matrix_of([MEMORY]), matrix_of([replace(MEMORY, headings=("Week 3: Deadlock",))])
    assert phrases(named).index("deadlock") < phrases(plain).index("deadlock")
    assert all(weights(named, page) == weights(plain, page) for page in (1, 2, 3, 4))


def test_the_subject_of_a_worked_example_is_no_topic():
    pages = ["Feedback control\nIt corrects errors.", "Example: Smart thermostat\nThe thermostat is warm."]
    matrix = matrix_of([deck(*pages)])
    assert leaders(matrix) == ["feedback control"] * 2 and "thermostat" not in " ".join(phrases(matrix))


def test_a_titles_verb_is_no_part_of_a_term_unless_a_body_uses_it_too():
    pages = ["Measuring entropy\nWe need entropy and memory.", "Working memory\nWorking memory is small."]
    assert leaders(matrix_of([deck(*pages)])) == ["entropy", "working memory"]


def test_words_in_passing_are_no_topics_and_every_topic_has_a_slide():
    page = "Osmosis\nOsmosis is seen in a beaker, a potato, a raisin, a kidney, a root and a sponge."
    matrix = matrix_of([deck(page, "Diffusion\nIt needs no membrane.")])
    assert phrases(matrix)[:2] == ["osmosis", "diffusion"] and len(matrix.topics) <= 3
    assert {topic for row in matrix.weights[0] for topic, _ in row} == set(range(len(matrix.topics)))


def test_a_title_that_the_body_repeats_leads_its_slide():
    assert leaders(matrix_of(STRUCTURES), 1) == ["binary search tree", "rotation"]


def test_the_reasons_add_up_to_the_weights():
    corpus = read_corpus(STRUCTURES, ModelOptions())
    title, first, second = explain_slide(corpus, ModelOptions(), HashEncoder(), 1, 2)
    shown = {found.topic.lower(): found.weight for found in (title, first, second)}
    assert shown == weights(matrix_of(STRUCTURES), 2, deck=1)
    assert "in the title" in title.reasons and title.written == ("Rotation", "rotation")
    lead = sum(first.reasons.values()) - sum(second.reasons.values())
    assert first.weight / second.weight == approx(math.exp(lead))
