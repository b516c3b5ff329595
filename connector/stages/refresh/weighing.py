"""Gives each numbered slide its weights."""

from collections.abc import Mapping
from dataclasses import dataclass

from lector.connector.stages.refresh.model import Model, Recipe
from lector.connector.stages.refresh.numbering import Numbered
from lector.connector.stages.refresh.steps import Step
from lector.connector.store import names
from lector.scoring.matrix import Topic, Weights
from lector.scoring.slides import Deck


@dataclass(frozen=True, slots=True)
class Draft:
    """A version that is ready to be stored. `weights` are by deck key and slide, and index `topics`.

    Both are None where only names or the calendar changed, and the weights of the version before stand.
    """

    step: Step
    numbered: Mapping[str, Numbered]
    topics: tuple[Topic, ...] | None = None
    weights: Mapping[str, Mapping[int, Weights]] | None = None


def content(step: Step) -> str:
    """A digest of the slides alone: not of the decks' names or order."""
    return names.digest(sorted(text.digest() for text in step.decks.values())).hex()


def weigh(step: Step, numbered: Mapping[str, Numbered], model: Model, recipe: Recipe) -> Draft:
    parts = [
        (key, dict(zip(deck.numbers[-1], deck.text.slides, strict=True))) for key, deck in numbered.items()
    ]
    parts += [(key, retired) for key, deck in numbered.items() if (retired := deck.retired())]
    weights: dict[str, dict[int, Weights]] = {key: {} for key in numbered}
    if not any(slides for _, slides in parts):
        return Draft(step, numbered, (), weights)
    matrix = model([Deck(key, tuple(slides.values())) for key, slides in parts], recipe)
    for (key, slides), rows in zip(parts, matrix.weights, strict=True):
        weights[key].update((slide, row) for slide, row in zip(slides, rows, strict=True) if row)
    return Draft(step, numbered, matrix.topics, weights)
