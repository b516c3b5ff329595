"""Ranks the slides of a whole course by the signs that they give trouble."""

from collections.abc import Callable, Sequence
from typing import Literal

from lector.connector.analytics.deck_reading import DeckReading, SlideReading

Sign = Literal["time", "reread", "gave_up", "stuck"]

_MEASURES: dict[Sign, Callable[[SlideReading], float]] = {
    "time": lambda slide: slide.median_s,
    "reread": lambda slide: slide.reread_share,
    "gave_up": lambda slide: slide.gave_up,
    "stuck": lambda slide: slide.stuck,
}
_ENOUGH = 0.1


def ranked_slides(decks: Sequence[DeckReading], sign: Sign) -> list[SlideReading]:
    """Return the slides that show a sign, the strongest first.

    A median or a share of a few is mostly chance, so those need a tenth of the most read deck's students.
    """
    fewest = _ENOUGH * max((deck.opened for deck in decks), default=0) if sign in ("time", "reread") else 0
    measure = _MEASURES[sign]
    slides = (slide for deck in decks for slide in deck.slides if measure(slide) and slide.seen >= fewest)
    return sorted(slides, key=lambda slide: (-measure(slide), -slide.seen))
