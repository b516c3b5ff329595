"""Finds the author's own sections: listed in the file, named in a running header, or opened by a slide."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from lector.scoring.slides import Section
from lector.scoring.topics.normalize import topic_key
from lector.scoring.units.agendas import recurring_agendas
from lector.scoring.units.frames import Frames
from lector.scoring.units.signals import MOST_FRAMES
from lector.scoring.units.titles import is_unnamed, role_of, tidy

_FEWEST_FRAMES = 2.5
"""The least mean length of real sections. Exporters write a bookmark for each slide."""
_FRONT_FRAMES = 3
_SHORT_FRAMES = 15
_MOST_OF_A_DECK = 0.7


def authors_starts(sections: Sequence[Section], frames: Frames) -> dict[int, str]:
    """Return the sections' names by first page, or nothing if the deck shows none.

    A name is empty where the author gives none, or repeats an earlier one.
    """
    found = next((starts for starts in _candidates(sections, frames) if len(starts) > 1), {})
    first_use = {topic_key(found[page]): page for page in sorted(found, reverse=True)}
    return {page: found[page] if page in first_use.values() else "" for page in sorted(found)}


def _candidates(sections: Sequence[Section], frames: Frames) -> Iterator[dict[int, str]]:
    """Yield the sections by each kind of mark, the most trusted first."""
    listed = [one for one in sections if one.mark == "contents"]
    for level in sorted({one.level for one in listed}):
        yield _from_page_one(_real([one for one in listed if one.level <= level], frames), frames)
    headers = _real([one for one in sections if one.mark == "header"], frames)
    yield _with_end_matter(_from_page_one(headers, frames), frames)
    if _divide_the_deck(openers := opening_slides(sections, frames), frames):
        yield _with_end_matter(_from_page_one(openers, frames), frames)


def _real(sections: Sequence[Section], frames: Frames) -> dict[int, str]:
    """Return the names by page, unless nearly every slide has its own or the author has named none."""
    names = {one.page: "" if is_unnamed(one.name) else tidy(one.name) for one in sections}
    marked = {frames.at(page) for page in names}
    titles = [page for page, name in names.items() if name and _is_title(name, page, frames)]
    dense = len(marked) * _FEWEST_FRAMES > len(frames) and len(titles) > 0.8 * len(names)
    each = len(names) > 0.8 * frames.page_count
    return {} if dense or each or not any(names.values()) else names


def _is_title(name: str, page: int, frames: Frames) -> bool:
    slide = frames.slides[frames.at(page)]
    return bool(slide.body) and topic_key(tidy(slide.heading)) in topic_key(name)


def opening_slides(sections: Sequence[Section], frames: Frames) -> dict[int, str]:
    """Return the dividers and the returns of an agenda. Two in a row open one section."""
    agendas = {frames.pages[frame]: name for frame, name in recurring_agendas(frames).items()}
    dividers = {
        one.page: tidy(one.name) for one in sections if one.mark == "divider" and one.name[-1:] not in "?？"
    }
    starts: dict[int, str] = {}
    for page, name in sorted((agendas | dividers).items()):
        last = max(starts, default=None)
        if last and frames.at(page) - frames.at(last) <= 1:
            starts[last] = starts[last] or name
        else:
            starts[page] = name
    return starts


def _divide_the_deck(openers: Collection[int], frames: Frames) -> bool:
    """Check that there are several, and that they do not leave most of the deck in one piece."""
    longest = max(end - first for first, end in pairwise([0, *map(frames.at, openers), len(frames)]))
    return len(openers) > 1 and longest <= min(max(_MOST_OF_A_DECK * len(frames), _SHORT_FRAMES), MOST_FRAMES)


def _from_page_one(starts: dict[int, str], frames: Frames) -> dict[int, str]:
    """Give the cover and what follows it to the first section, or make a unit of them if they are many."""
    if not starts:
        return {}
    first = min(starts)
    if frames.before(first) > _FRONT_FRAMES:
        return {1: "", **starts}
    return {1 if page == first else page: name for page, name in starts.items()}


def _with_end_matter(starts: dict[int, str], frames: Frames) -> dict[int, str]:
    """Add an appendix, and the closing summary or references, since few authors give these a divider."""
    if len(starts) < 2:
        return {}
    last = max(starts)
    for frame in range(frames.at(last) + 2, len(frames)):
        if frames.is_end_matter(frame) and not role_of(starts[last]):
            return starts | {frames.pages[frame]: tidy(frames.slides[frame].heading)}
    return starts
