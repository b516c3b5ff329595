import random

import pytest

from lector.scoring.choice_edits import (
    Change,
    InvalidChoice,
    TopicNames,
    changes_of,
    with_changes,
    without_changes,
)
from lector.scoring.slides import Deck, Slide
from lector.scoring.topic_choices import TopicChoices, UnitChoice
from lector.scoring.topics.options import ModelOptions
from lector.scoring.topics.pipeline import compute_matrix

WORDS = ["Recursion", "Closure", "Monad", "Functor", "Lens", "Parser"]


def some_change(chance):
    kind = chance.choice(["pin", "hide", "merge", "unit"])
    if kind == "unit":
        return Change(kind, (), chance.choice("ab"), UnitChoice(start=chance.randint(1, 5)))
    return Change(kind, tuple(chance.sample(WORDS, 2 if kind == "merge" else 1)))


def test_undoing_a_change_gives_the_choices_that_the_others_make():
    chance = random.Random(1)
    for _ in range(100):
        made = list(dict.fromkeys(some_change(chance) for _ in range(8)))
        choices, undone = TopicChoices(), chance.choice(made)
        for change in made:
            choices = with_changes(choices, [change])
        stored = TopicChoices.model_validate_json(choices.model_dump_json())
        assert {change.id for change in changes_of(stored)} == {change.id for change in made}
        others = [change for change in made if change != undone]
        assert without_changes(stored, [undone.id]) == with_changes(TopicChoices(), others)


def test_a_course_has_at_most_a_thousand_changes():
    full = with_changes(TopicChoices(), [Change("pin", (f"topic {n}",)) for n in range(1000)])
    with pytest.raises(InvalidChoice, match="too_many"):
        with_changes(full, [Change("hide", ("another",))])


def test_the_names_that_the_editor_shows_at_once_are_those_that_the_matrix_then_gives():
    chance, decks = random.Random(2), [Deck("a", tuple(Slide(word, "") for word in WORDS))]
    for _ in range(30):
        choices = TopicChoices(merge=[chance.sample(WORDS, 2) for _ in range(chance.randint(1, 4))])
        matrix = compute_matrix(decks, ModelOptions(method="titles"), choices=choices)
        names = TopicNames([[word] for word in WORDS], choices)
        assert [topic for _, _, topic, _ in matrix.rows(decks)] == list(map(names, WORDS))
