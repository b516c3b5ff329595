"""Finds the slides of a unit that teach its subject, as against those that announce it or sum it up."""

from lector.scoring.matrix import Unit
from lector.scoring.slides import Deck
from lector.scoring.units.agendas import recurring_agendas
from lector.scoring.units.frames import frames_of
from lector.scoring.units.titles import label_of, role_of

_FEWEST_IN_OPENING = 3


def teaching_pages(deck: Deck, units: tuple[Unit, ...]) -> list[list[int]]:
    """Return each unit's pages that teach, with one page for a slide and its overlays.

    A summary has none. Nor has an opening or an appendix of a slide or two.
    """
    frames = frames_of(deck.slides)
    agendas = recurring_agendas(frames)
    pages = [
        deck.slides.index(slide, frames.pages[frame] - 1) + 1
        for frame, slide in enumerate(frames.slides)
        if frame and frame not in agendas and role_of(slide.heading) in (None, "example")
    ]
    return [_if_teaching(unit, [page for page in pages if page in unit.pages]) for unit in units]


def _if_teaching(unit: Unit, pages: list[int]) -> list[int]:
    role = label_of(unit.name)[0]
    slight = (unit.first_page == 1 or role == "appendix") and len(pages) < _FEWEST_IN_OPENING
    return [] if slight or role in ("agenda", "closing", "references") else pages
