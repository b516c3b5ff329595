"""Running headers, footers, page numbers and navigation bars."""

import re
from collections import Counter, defaultdict

from lector.adapters.documents.layout.boxes import Box, Page, usual_size
from lector.adapters.documents.layout.titles import HEAD, find_title

_FINE_PRINT = 0.027  # Beamer's bars are 0.022 to 0.024 of the page's height, and so are PowerPoint's footers.
_SMALL = 0.036
_MARGIN = 0.1
_SIDEBAR = 0.17
_FEWEST_TITLES = 3
_NUMBER = re.compile(r"(?i)\W*(?:page|slide|p)?\W*\d+(?:\W+(?:of\W+)?\d+)?\W*(?:ページ)?")

_Spot = tuple[str, int]


def without_furniture(pages: list[Page]) -> list[Page]:
    """Each page is judged alone as far as it can be, so that editing one slide leaves the others' text."""
    pages = _without_banner(pages)
    titles = [find_title(page) for page in pages]
    running = _running(pages, titles)
    return [
        [box for box in page if box is title or not (_spot(box) in running or _is_marginal(box, page, title))]
        if not (title and title.size < _FINE_PRINT and _spot(title) in running)
        else [box for box in page if _spot(box) not in running and not _is_marginal(box, page, None)]
        for page, title in zip(pages, titles, strict=True)
    ]


def _spot(box: Box) -> _Spot:
    """Equal for the same words at the same height, whatever numbers they hold."""
    return re.sub(r"\d+", "", box.text).strip(), round(box.top * 50)


def _in_margin(box: Box) -> bool:
    return box.bottom < _MARGIN or box.top > 1 - _MARGIN


def _is_marginal(box: Box, page: Page, title: Box | None) -> bool:
    """A page number, or fine print above the title or along the bottom edge."""
    if _NUMBER.fullmatch(box.text):
        return box.bottom < HEAD or box.top > 1 - 1.5 * _MARGIN
    if box.size >= _FINE_PRINT or (box.size >= 0.9 * usual_size(page) and box.top < 0.955):
        return False
    above_title = title is not None and title.top < 1.5 * HEAD and box.bottom <= title.top
    return above_title or box.bottom < _MARGIN / 2 or box.top > 0.955


def _running(pages: list[Page], titles: list[Box | None]) -> set[_Spot]:
    """Small text that keeps its place while titles change. Overlays share a title, so they count once."""
    seen_under: defaultdict[_Spot, set[str]] = defaultdict(set)
    edge: set[_Spot] = set()
    for page, title in zip(pages, titles, strict=True):
        for box in page:
            if box is title or not box.letters:
                continue
            aside = box.size < _FINE_PRINT and (box.right < _SIDEBAR or box.left > 1 - _SIDEBAR)
            if _in_margin(box) or aside or (box.size < _SMALL and not HEAD < box.top < 1 - HEAD):
                seen_under[_spot(box)].add(title.text if title else "")
            if _in_margin(box) and box.size < _SMALL:
                edge.add(_spot(box))
    most = max(_FEWEST_TITLES, len({title.text for title in titles if title}) / 2)
    return {
        spot for spot, seen in seen_under.items() if len(seen) >= (_FEWEST_TITLES if spot in edge else most)
    }


def _without_banner(pages: list[Page]) -> list[Page]:
    """Drop a header so large that it passes for nearly every page's title, if true titles lie under it."""
    spots = Counter(_spot(title) for title in map(find_title, pages) if title and not title.declared_title)
    for banner, count in spots.most_common(1):
        if count >= max(4, 0.75 * len(pages)):
            bare = [[box for box in page if _spot(box) != banner] for page in pages]
            if len({title.text for title in map(find_title, bare) if title}) > count / 2:
                return bare
    return pages
