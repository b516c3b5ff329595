"""A teacher's choices of units."""

import random

import pytest

from lector.scoring.matrix import Unit
from lector.scoring.slides import Slide
from lector.scoring.topic_choices import UnitChoice
from lector.scoring.units.choices import choice_for, problems, with_choices
from tests.scoring.units.test_cuts import FOUND, LECTURE, outline


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        ({"start": "Glaciers: moraine", "name": " Ice\n ages"}, FOUND | {9: "Ice ages"}),
        ({"start": "ＧＬＡＣＩＥＲＳ:moraine ", "name": "Ice"}, FOUND | {9: "Ice"}),
        ({"start": "Glaciers: moraines", "name": "Ice"}, FOUND | {9: "Ice"}),
        ({"start": 12, "name": "Thaw"}, FOUND | {12: "Thaw"}),
        ({"start": 1, "through": "Glaciers: snow", "name": "Water"}, {1: "Water", 16: "Volcanoes"}),
        ({"start": 9, "name": "Volcanoes"}, {1: "Tides", 9: "Volcanoes", 16: "Volcanoes: magma"}),
    ],
)
def test_rename_split_and_join(choice, expected):
    assert outline(LECTURE, choices=[choice]) == expected
    assert list(problems(LECTURE, [UnitChoice(**choice)])) == []


def test_two_units_of_one_name_are_numbered():
    twice = [{"start": page, "name": "Nature"} for page in (1, 16)]
    assert outline(LECTURE, choices=twice) == {1: "Nature", 9: "Glaciers", 16: "Nature (2)"}


@pytest.mark.parametrize(
    ("choice", "problem"),
    [
        ({"start": "Deserts"}, 'no slide titled "Deserts"'),
        ({"start": 23}, "no page 23"),
        ({"start": 9, "through": 2}, "is after its `through`"),
    ],
)
def test_a_choice_that_does_not_fit_changes_nothing_and_is_named(choice, problem):
    assert outline(LECTURE, choices=[choice]) == FOUND
    (said,) = problems(LECTURE, [UnitChoice(**choice)])
    assert problem in said


def test_through_a_repeated_title_means_the_next_slide_with_it():
    slides = [Slide(title, "") for title in ("Quiz", "Ice", "Snow", "Quiz", "Fire", "Quiz")]
    choice = UnitChoice(start="Ice", through="Quiz")
    assert with_choices({1: "a", 3: "b", 5: "c"}, slides, [choice]) == {1: "a", 2: "", 5: "c"}


@pytest.mark.parametrize("seed", range(20))
def test_a_saved_choice_follows_its_slides_when_others_are_added(seed):
    chance = random.Random(seed)
    slides = [Slide(chance.choice(["Ice", "Fire", ""]), "") for _ in range(12)]
    first, last = sorted(chance.sample(range(1, 13), 2))
    choice, added = choice_for(Unit(first, last, "Mine"), slides), chance.randrange(6)
    revised = [Slide("New", "")] * added + slides
    chosen = with_choices(dict.fromkeys(range(1, len(revised) + 1), ""), revised, [choice])
    assert chosen[first + added] == "Mine"
    assert set(range(1, len(revised) + 1)) - set(chosen) == set(range(first + added + 1, last + added + 1))
