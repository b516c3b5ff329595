"""Finds a deck's agenda slides, and the subjects that they list."""

from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise

from lector.scoring.slides import Slide
from lector.scoring.units.frames import Frames, terms_of
from lector.scoring.units.titles import is_heading, label_of, tidy

_EARLY_FRAMES = 5
_SAME_LIST = 0.75
_UNFOLDED = 0.3
"""An agenda may unfold the items of the current section, and so differ each time."""


def agenda_items(frames: Frames) -> list[str]:
    """Return the lines of the deck's first agenda, in order."""
    first = min([*_titled(frames)[:1], *recurring_agendas(frames)], default=None)
    return [] if first is None else _items(frames.slides[first])


@lru_cache(maxsize=1)
def recurring_agendas(frames: Frames) -> Mapping[int, str]:
    """Return the frames that show an agenda which the deck returns to, with any subject in their titles."""
    titled = _titled(frames)
    for first in dict.fromkeys([*titled[:2], *range(1, min(_EARLY_FRAMES, len(frames)))]):
        items = _items(frames.slides[first])
        # A diagram that comes back has short lines too, but they repeat.
        if not 1 < len(set(items)) == len(items):
            continue
        copies = [
            at
            for at in range(first, len(frames))
            if _overlap(frames.slides[at], frames.slides[first])
            >= (_UNFOLDED if at in titled else _SAME_LIST)
        ]
        returns = sum(after > before + 1 for before, after in pairwise(copies))
        if returns >= (1 if first in titled else 2):
            return {at: label_of(frames.slides[at].title)[1] if at in titled else "" for at in copies}
    return {}


def _titled(frames: Frames) -> list[int]:
    return [
        at
        for at, slide in enumerate(frames.slides)
        if label_of(slide.heading)[0] == "agenda" and len(_items(slide)) > 1
    ]


def _items(slide: Slide) -> list[str]:
    """Return a slide's lines if most of them could be headings."""
    lines = [tidy(line) for line in f"{slide.title}\n{slide.body}".split("\n") if line.strip()]
    if lines and (label_of(lines[0])[0] == "agenda" or (slide.title and not slide.title[0].isdigit())):
        del lines[0]
    headings = list(filter(is_heading, lines))
    return headings if len(headings) > 0.6 * len(lines) else []


def _overlap(slide: Slide, other: Slide) -> float:
    one, two = terms_of(slide.body), terms_of(other.body)
    shared = len(one & two)
    return shared / max(len(one) + len(two) - shared, 1)
