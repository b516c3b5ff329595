"""Cuts each deck of a course into named units."""

from collections.abc import Sequence
from itertools import pairwise

from lector.scoring.matrix import Unit
from lector.scoring.slides import Deck
from lector.scoring.topic_choices import TopicChoices, UnitChoice
from lector.scoring.units.choices import with_choices

_USUAL_PAGES = 12


def find_units(decks: Sequence[Deck], choices: TopicChoices) -> tuple[tuple[Unit, ...], ...]:
    """Return each deck's units, which hold each of its pages exactly once."""
    return tuple(_units(deck, choices.units.get(deck.name, ())) for deck in decks)


def _units(deck: Deck, choices: Sequence[UnitChoice]) -> tuple[Unit, ...]:
    starts = dict.fromkeys(range(1, len(deck.slides) + 1, _USUAL_PAGES), "")
    starts = with_choices(starts, deck.slides, choices)
    return tuple(
        Unit(first, end - 1, starts[first] or deck.slides[first - 1].heading or f"{first}-{end - 1}")
        for first, end in pairwise([*starts, len(deck.slides) + 1])
    )
