"""Finds the topics that the next lecture will need, and the slides that taught them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from lector.scoring.matrix import Matrix
from lector.scoring.prerequisites.graph import Prerequisite
from lector.scoring.prerequisites.units import UnitEdge
from lector.scoring.slides import Deck
from lector.scoring.upcoming.forecast import upcoming_topics

_CONTINUING = 15
MOST_SLIDES = 3
_AS_PREREQUISITE = 0.8


@dataclass(frozen=True, slots=True)
class SlideRef:
    """A pointer to a slide. `deck` is the deck's index in the course, and `material` its name."""

    deck: int
    material: str
    page: int
    title: str


@dataclass(frozen=True, slots=True)
class Need:
    """A needed topic. `slide_weight` is its summed weight on slides so far; `importance` is at most 1."""

    topic: str
    needed_for: str | None
    importance: float
    slide_weight: float
    slides: tuple[SlideRef, ...]


def find_needs(
    decks: Sequence[Deck],
    matrix: Matrix,
    prerequisites: Sequence[Prerequisite],
    unit_edges: Sequence[UnitEdge],
    after: int,
    withheld: Collection[int] = (),
) -> list[Need]:
    """Find the topics needed after the first `after` decks. Decks in `withheld` give no topics or slides."""
    taught = _taught(decks[:after], matrix, withheld)
    upcoming = [one for one in upcoming_topics(decks, matrix, after) if one.topic in taught][:_CONTINUING]
    continuing = {one.topic: one.score / upcoming[0].score for one in upcoming}
    wanted: dict[str, tuple[str | None, float]] = {topic: (None, part) for topic, part in continuing.items()}
    # A unit of the next deck or of the last one needs the main topic that it takes from an earlier deck.
    for built in unit_edges:
        topic, decks_used = built.topics[0], {built.prerequisite.deck, built.unit.deck}
        recent = built.prerequisite.deck < built.unit.deck and built.unit.deck in (after - 1, after)
        if recent and topic in taught and decks_used.isdisjoint(withheld):
            wanted[topic] = (built.unit.name, max(_AS_PREREQUISITE, continuing.get(topic, 0)))
    for edge in sorted(prerequisites, key=lambda edge: -continuing.get(edge.topic, 0)):
        if edge.topic in continuing and edge.prerequisite in taught:
            wanted.setdefault(edge.prerequisite, (edge.topic, _AS_PREREQUISITE * continuing[edge.topic]))
    return [
        Need(topic, *why, sum(weight for weight, _ in taught[topic]), _best(taught[topic], decks))
        for topic, why in wanted.items()
    ]


def _taught(
    decks: Sequence[Deck], matrix: Matrix, withheld: Collection[int]
) -> dict[str, list[tuple[float, SlideRef]]]:
    taught = defaultdict(list)
    for place, (deck, pages) in enumerate(zip(decks, matrix.weights, strict=False)):
        for page, (slide, weights) in enumerate(zip(deck.slides, pages, strict=False), 1):
            for topic, weight in () if place in withheld else weights:
                found = SlideRef(place, deck.name, page, slide.title)
                taught[matrix.topics[topic].phrase].append((weight, found))
    return taught


def _best(slides: list[tuple[float, SlideRef]], decks: Sequence[Deck]) -> tuple[SlideRef, ...]:
    """Choose the best slides, in course order. A section divider counts little, as it teaches nothing."""

    def worth(weight: float, slide: SlideRef) -> float:
        return weight if decks[slide.deck].slides[slide.page - 1].body.strip() else weight / 10

    best = [slide for _, slide in sorted(slides, key=lambda pair: -worth(*pair))[:MOST_SLIDES]]
    return tuple(sorted(best, key=lambda slide: (slide.deck, slide.page)))
