"""Plans a course's next matrix versions: when each starts, and the weights of its slides."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from lector.connector.pipeline.refresh.model_process import Model, ModelConfig
from lector.connector.pipeline.refresh.slide_ids import SlideIds
from lector.connector.pipeline.refresh.snapshot import CourseSnapshot, ParsedDeck
from lector.connector.store import surrogate_ids
from lector.scoring.calendar import Calendar
from lector.scoring.matrix import Topic, Unit, Weights
from lector.scoring.reading.events import SECOND
from lector.scoring.slides import Deck

# Files that are copied together make one version.
_TOGETHER_US = 60 * SECOND


@dataclass(frozen=True, slots=True)
class PlannedVersion:
    """A version to be made, with its decks by key, in order."""

    start_us: int
    calendar: Calendar
    decks: Mapping[str, ParsedDeck]


def plan(
    old: CourseSnapshot, new: PlannedVersion, config: str, modified_us: Mapping[str, int], floor_us: int
) -> list[PlannedVersion]:
    """Plan the versions that lead from `old` to `new`, whose start is the present. Empty if nothing changed.

    A changed deck starts at its file's time, but not before `floor_us`. All else starts at present,
    a renamed deck too.
    """
    before = dict(old.decks)
    now_us = max(new.start_us, old.start_us)
    gone = [deck.text for key, deck in before.items() if key not in new.decks]
    starts = {
        key: now_us if deck.text in gone else min(max(modified_us[key], floor_us, old.start_us), now_us)
        for key, deck in new.decks.items()
        if key not in before or (deck.text, deck.sections) != (before[key].text, before[key].sections)
    }
    others_changed = bool(gone) or (old.calendar, old.config) != (new.calendar, config)
    moments = sorted({*starts.values(), *[now_us] * others_changed})
    steps = []
    for moment, following in pairwise(moments):
        if following - moment > _TOGETHER_US:
            arrived = {key: new.decks[key] for key, start in starts.items() if start <= moment}
            decks = before | arrived
            in_order = {key: decks[key] for key in (*new.decks, *before) if key in decks}
            steps.append(PlannedVersion(moment, old.calendar, in_order))
    return [*steps, PlannedVersion(moments[-1], new.calendar, new.decks)] if moments else []


@dataclass(frozen=True, slots=True)
class DraftVersion:
    """A version that is ready to be stored. `weights` are by deck key and slide, and index `topics`.

    Both are None where only names or the calendar changed. Then the weights and units of the version before
    stand.
    """

    step: PlannedVersion
    numbered: Mapping[str, SlideIds]
    topics: tuple[Topic, ...] | None = None
    weights: Mapping[str, Mapping[int, Weights]] | None = None
    units: Mapping[str, tuple[Unit, ...]] = field(default_factory=dict)


def content(step: PlannedVersion) -> str:
    """Return a digest of the slides alone, without the decks' names or order."""
    return surrogate_ids.digest(sorted(deck.text.digest() for deck in step.decks.values())).hex()


def model_input(decks: Mapping[str, ParsedDeck], config: ModelConfig) -> list[bytes]:
    """Return what a matrix depends on besides `config`. A deck's name matters only to choices of units."""
    return sorted(
        surrogate_ids.digest((deck.text, deck.sections, key if key in config.choices.units else ""))
        for key, deck in decks.items()
    )


def weigh(
    step: PlannedVersion,
    numbered: Mapping[str, SlideIds],
    model: Model,
    config: ModelConfig,
    headings: Mapping[str, tuple[str, ...]],
) -> DraftVersion:
    """Run the model. The decks' `headings` only help to rank topics, so a change of them makes no version."""
    parts = [
        (key, dict(zip(deck.numbers[-1], deck.text.slides, strict=True))) for key, deck in numbered.items()
    ]
    parts += [(key, retired) for key, deck in numbered.items() if (retired := deck.retired())]
    weights: dict[str, dict[int, Weights]] = {key: {} for key in numbered}
    if not any(slides for _, slides in parts):
        return DraftVersion(step, numbered, (), weights)
    decks = [
        Deck(key, deck.text.slides, sections=deck.sections, headings=headings.get(key, ()))
        for key, deck in step.decks.items()
    ]
    decks += [Deck(key, tuple(slides.values())) for key, slides in parts[len(decks) :]]
    matrix = model(decks, config)
    for (key, slides), rows in zip(parts, matrix.weights, strict=True):
        weights[key].update((slide, row) for slide, row in zip(slides, rows, strict=True) if row)
    return DraftVersion(
        step, numbered, matrix.topics, weights, dict(zip(numbered, matrix.units, strict=False))
    )
