"""Places a teacher's unit choices in a deck as it is now, and writes choices that survive its revision."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches

from lector.scoring.matrix import Unit
from lector.scoring.slides import Slide
from lector.scoring.topic_choices import SlideName, UnitChoice

# How alike a reworded title must be to the one that a choice names.
_REWORDED = 0.8
_LONGEST = 1000


def with_choices(
    starts: Mapping[int, str], slides: Sequence[Slide], choices: Sequence[UnitChoice]
) -> dict[int, str]:
    """Apply the choices in order to the units' names by first page. A name may be empty, for none yet."""
    chosen = dict(starts)
    for choice in choices:
        if first := page_of(choice.start, slides):
            last = (choice.through and page_of(choice.through, slides, first)) or first
            chosen = {page: name for page, name in chosen.items() if not first < page <= last}
            chosen[first] = " ".join(choice.name.split()) or chosen.get(first, "")
    return dict(sorted(chosen.items()))


def problems(slides: Sequence[Slide], choices: Sequence[UnitChoice]) -> Iterator[str]:
    """Say which choices do not fit the deck, in words that follow its name."""
    for choice in choices:
        names = [name for name in (choice.start, choice.through) if name]
        pages = [page_of(name, slides, page_of(choice.start, slides) or 1) for name in names]
        for name, page in zip(names, pages, strict=True):
            if page is None:
                lacking = (
                    f'no slide titled "{name.title}"' if name.title or name.nth else f"no page {name.page}"
                )
                yield f"has {lacking}, which a choice of units names"
        if pages[0] and pages[-1] and pages[-1] < pages[0]:
            yield f"has a choice of units whose `start`, page {pages[0]}, is after its `through`"


def choice_for(unit: Unit, slides: Sequence[Slide]) -> UnitChoice:
    """Return the choice that makes these pages one unit with this name, in later revisions too."""
    titles = [_plain(slide.heading) for slide in slides]
    start, through = (
        SlideName(
            title=slides[page - 1].heading[:_LONGEST], nth=titles[:page].count(titles[page - 1]), page=page
        )
        for page in (unit.first_page, unit.last_page)
    )
    return UnitChoice(start=start, through=through, name=unit.name)


def page_of(name: SlideName, slides: Sequence[Slide], from_page: int = 1) -> int | None:
    """Find the slide with this title, or nearly this.

    Of several, take the one that the name counts, the nearest to its page, or the first from `from_page` on.
    """
    wanted = _plain(name.title)
    if not (wanted or name.nth):
        return name.page if name.page and name.page <= len(slides) else None
    titles = [_plain(slide.heading) for slide in slides]
    # "Part 2" is no rewording of "Part 1".
    numbered_alike = {title for title in titles if re.findall(r"\d+", title) == re.findall(r"\d+", wanted)}
    found = [wanted] if wanted in titles else get_close_matches(wanted, numbered_alike, 1, _REWORDED)
    pages = [page for page, title in enumerate(titles, 1) if title in found]
    if name.nth:
        return max(pages[: name.nth], default=None)
    near = name.page
    return min(pages, key=lambda page: abs(page - near) if near else page < from_page, default=None)


def _plain(title: str) -> str:
    return "".join(unicodedata.normalize("NFKC", title[:_LONGEST]).casefold().split())
