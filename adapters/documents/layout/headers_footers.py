"""Removes running headers, footers, page numbers and navigation bars."""

import re
from collections import Counter, defaultdict

from lector.adapters.documents.layout.boxes import HEAD, PRINT, Box, PageBoxes, find_title, usual_size

_FINE_PRINT = 0.027  # Beamer's bars are 0.022 to 0.024 of the page's height, and so are PowerPoint's footers.
_SMALL = 0.036
_MARGIN = 0.1
_SIDEBAR = 0.17
_FEWEST_TITLES = 3
_PROSE_LETTERS = 800
_NUMBER = re.compile(r"(?i)\W*(?:page|slide|p)?\W*\d+(?:\W+(?:of\W+)?\d+)?\W*(?:ページ)?")
_SECTION_NUMBER = re.compile(r"(?i)(?:(?:sub)?section|part) (?:\d+|[ivx]+)")

_Spot = tuple[str, int]


def without_headers_footers(pages: list[PageBoxes]) -> list[PageBoxes]:
    """Remove them, judging each page alone where possible, so that editing one slide changes no other."""
    pages = _without_banner(pages)
    titles = [find_title(page) for page in pages]
    running = _running(pages, titles)
    return [_content(page, title, running) for page, title in zip(pages, titles, strict=True)]


def _content(page: PageBoxes, title: Box | None, running: set[_Spot]) -> PageBoxes:
    # On a page that is only a picture, a header passes for the title.
    if title and title.size < _FINE_PRINT and _spot(title) in running:
        title = None
    kept = (
        box for box in page if box is title or not (_spot(box) in running or _is_marginal(box, page, title))
    )
    return [box for box in kept if not _SECTION_NUMBER.fullmatch(box.text)]


def _spot(box: Box) -> _Spot:
    """Return a key that is equal for the same words at the same height, whatever numbers they hold."""
    return re.sub(r"\d+", "", box.text).strip(), round(box.top * 50)


def _in_margin(box: Box) -> bool:
    return box.bottom < _MARGIN or box.top > 1 - _MARGIN


def _is_marginal(box: Box, page: PageBoxes, title: Box | None) -> bool:
    """Return whether this is a page number, or fine print above the title or along the bottom edge."""
    if _NUMBER.fullmatch(box.text):
        return box.bottom < HEAD or box.top > 1 - 1.5 * _MARGIN
    if box.size >= _FINE_PRINT or (box.size >= 0.9 * _body_size(page) and box.top < 0.955):
        return False
    above_title = title is not None and title.top < 1.5 * HEAD and box.bottom <= title.top
    return above_title or box.bottom < (_MARGIN / 2 if title else 1.5 * _MARGIN) or box.top > 0.955


def _body_size(page: PageBoxes) -> float:
    """Return the body's font size. On a sparse slide, the navigation bars hold more letters than the body."""
    legible = usual_size([box for box in page if box.size >= _FINE_PRINT])
    return legible if legible and usual_size(page) > PRINT else usual_size(page)


def _is_prose(page: PageBoxes) -> bool:
    return usual_size(page) < PRINT and sum(box.letters for box in page) > _PROSE_LETTERS


def _running(pages: list[PageBoxes], titles: list[Box | None]) -> set[_Spot]:
    """Find small text that keeps its place while titles change. Overlays share a title, so count once."""
    seen_under: defaultdict[_Spot, set[str]] = defaultdict(set)
    edge: set[_Spot] = set()
    for number, (page, title) in enumerate(zip(pages, titles, strict=True)):
        # A handout has no overlays, and many pages without a title.
        under = title.text if title else str(number) if _is_prose(page) else ""
        for box in page:
            if box is title or not box.letters:
                continue
            aside = box.size < _FINE_PRINT and (box.right < _SIDEBAR or box.left > 1 - _SIDEBAR)
            if _in_margin(box) or aside or (box.size < _SMALL and not HEAD < box.top < 1 - HEAD):
                seen_under[_spot(box)].add(under)
            if _in_margin(box) and box.size < _SMALL:
                edge.add(_spot(box))
    most = max(_FEWEST_TITLES, len({title.text for title in titles if title}) / 2)
    return {
        spot for spot, seen in seen_under.items() if len(seen) >= (_FEWEST_TITLES if spot in edge else most)
    }


def _without_banner(pages: list[PageBoxes]) -> list[PageBoxes]:
    """Drop a header so large that it passes for nearly every page's title, if true titles lie under it."""
    spots = Counter(_spot(title) for title in map(find_title, pages) if title and not title.declared_title)
    for banner, count in spots.most_common(1):
        if count >= max(4, 0.75 * len(pages)):
            bare = [[box for box in page if _spot(box) != banner] for page in pages]
            if len({title.text for title in map(find_title, bare) if title}) > count / 2:
                return bare
    return pages
