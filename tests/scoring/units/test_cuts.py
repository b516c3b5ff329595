"""Where a deck is cut, and what its units are called."""

import random
from dataclasses import replace

import numpy as np
import pytest

from lector.scoring.matrix import Matrix
from lector.scoring.slides import Deck, Section, Slide
from lector.scoring.topic_choices import TopicChoices
from lector.scoring.units.pipeline import find_units

SUBJECTS = {
    "Tides": "moon gravity ebb flood estuary harbour spring neap",
    "Glaciers": "moraine crevasse snow valley melting icefall calving firn",
    "Volcanoes": "magma crater lava basalt eruption caldera pumice vent",
}


def about(subject, count=7):
    chance, words = random.Random(subject), SUBJECTS[subject].split()
    return [Slide(f"{subject}: {words[n % 8]}", " ".join(chance.sample(words, 4))) for n in range(count)]


COVER = Slide("Earth science", "")
LECTURE = [COVER, *about("Tides"), *about("Glaciers"), *about("Volcanoes")]
FOUND = {1: "Tides", 9: "Glaciers", 16: "Volcanoes"}


def units_of(slides, sections=(), vectors=None, choices=()):
    deck = Deck("deck", tuple(slides), sections=tuple(sections))
    matrix = Matrix((), (((),) * len(slides),))
    return find_units([deck], matrix, vectors, TopicChoices(units={"deck": choices}))[0]


def outline(*args, **more):
    return {unit.first_page: unit.name for unit in units_of(*args, **more)}


def test_a_deck_without_marks_is_cut_where_its_subject_changes():
    assert outline(LECTURE) == FOUND


@pytest.mark.parametrize("change", [5, 8])
def test_the_encoder_finds_a_change_that_the_words_do_not_show(change):
    words = " ".join(SUBJECTS.values()).split()
    slides = [Slide(words[2 * n], words[2 * n + 1]) for n in range(12)]
    vectors = np.eye(2)[[int(page >= change) for page in range(1, 13)]]
    assert change in outline(slides, vectors=vectors).keys() - outline(slides).keys()


def test_the_closing_slides_are_one_unit():
    closing = [Slide("Summary", "moon moraine magma"), Slide("References", "Darwin"), Slide("Thanks", "")]
    assert outline([*LECTURE, *closing]) == FOUND | {23: "Summary"}


def test_overlays_and_blank_pages_stay_with_their_slide():
    slides = [one for slide in LECTURE for one in (slide, slide, Slide("", ""))]
    assert outline(slides) == {3 * page - 2: name for page, name in FOUND.items()}


@pytest.mark.parametrize("mark", ["contents", "header", "divider"])
def test_the_authors_sections_win_and_the_first_takes_the_cover(mark):
    sections = [Section(2, "1. Water", mark=mark), Section(12, "2. Fire", mark=mark)]
    assert outline(LECTURE, sections) == {1: "Water", 12: "Fire"}


def test_only_the_outermost_level_with_several_sections_counts():
    levels = [Section(1, "Earth"), Section(1, "Water", 1), Section(4, "Sea", 2), Section(12, "Fire", 1)]
    assert outline(LECTURE, levels) == {1: "Water", 12: "Fire"}


@pytest.mark.parametrize(
    "sections",
    [
        [Section(page, slide.title) for page, slide in enumerate(LECTURE, 1)],
        [Section(page, f"Folie {page}") for page in range(1, 23)],
        [Section(1, "Default Section")],
        [Section(1, "既定のセクション"), Section(4, "タイトルなしのセクション")],
    ],
)
def test_what_a_program_wrote_is_no_table_of_contents(sections):
    assert outline(LECTURE, sections) == FOUND


def test_an_unnamed_or_repeated_section_is_named_from_its_slides():
    sections = [Section(1, "Default Section"), Section(9, "Cases"), Section(16, "Cases")]
    assert outline(LECTURE, sections) == FOUND | {9: "Cases"}


def test_a_recurring_agenda_opens_each_unit():
    agenda = Slide("Agenda", "The sea\nGlaciers and ice\nVolcanoes")
    slides = [COVER, agenda, *about("Tides", 3), agenda, *about("Glaciers"), agenda, *about("Volcanoes", 2)]
    assert outline(slides) == {1: "Tides", 6: "Glaciers", 14: "Volcanoes"}


def test_a_lone_divider_starts_a_unit_among_those_that_are_found():
    assert outline(LECTURE, [Section(19, "Field trip", mark="divider")]) == FOUND | {19: "Field trip"}


def test_dividers_that_leave_most_of_a_deck_whole_do_not_stop_the_search():
    dividers = [Section(19, "Field trip", mark="divider"), Section(22, "Homework", mark="divider")]
    assert outline(LECTURE, dividers) == FOUND | {19: "Field trip", 22: "Homework"}


def test_numbered_titles_give_their_stem():
    slides = [replace(slide, title=f"Case {n}") for n, slide in enumerate(about("Glaciers"), 1)]
    assert outline([COVER, *about("Tides"), *slides])[9] == "Case"


def test_a_deck_without_text_is_one_unit_and_an_unreadable_one_none():
    assert outline([Slide("", "")] * 30) == {1: "p. 1-30"}
    assert outline([]) == {}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(8))
def test_any_deck_has_each_page_in_exactly_one_unit_with_a_name_of_its_own(seed):
    chance = random.Random(seed)
    stock = [
        "",
        "",
        "Summary",
        "Agenda",
        "Appendix",
        "まとめ",
        "1.",
        "Tides",
        "Tides\nIce",
        " ",
        "(2/3)",
        ":",
    ]

    def text():
        wild = "".join(
            chr(chance.choice([chance.randrange(128), chance.randrange(0xD800)])) for _ in range(6)
        )
        return chance.choice([wild, *stock])

    for _ in range(25):
        slides = [Slide(text(), text()) for _ in range(chance.choice([1, 2, 3, 8, 50]))]
        marks = chance.choices(["contents", "header", "divider"], k=chance.choice([0, 0, 1, 4]))
        sections = [Section(chance.randint(1, len(slides)), text(), chance.randrange(2), m) for m in marks]
        choices = [{"start": chance.randint(1, 9), "name": text()} for _ in range(chance.randrange(3))]
        vectors = chance.choice([None, np.zeros((len(slides), 3)), np.eye(len(slides))])
        units = units_of(slides, sections, vectors, choices)
        assert [page for unit in units for page in unit.pages] == list(range(1, len(slides) + 1))
        assert len({unit.name for unit in units if unit.name.strip()}) == len(units)
