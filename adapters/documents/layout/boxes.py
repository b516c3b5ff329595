"""Describes a page as boxes of text, and finds its title by their size and position."""

import re
from dataclasses import dataclass, replace
from functools import reduce

from lector.adapters.documents.normalize import join_lines

PRINT = 0.02
"""Type under this share of the page's height is a printed handout's: 16 pt on A4."""
HEAD = 0.22
"""A title in the usual place starts above this share of the page."""

_LONGEST = 140
_SMALLEST = 0.028  # 15 pt on a PowerPoint slide, 8 pt in Beamer.
_LARGE = 0.048  # 26 pt on a PowerPoint slide; Beamer's frame titles are 0.053.
_STANDS_OUT = 1.08
_DWARFS = 1.7
_FORMULA = re.compile(r"^[=+−×<>)]|[=+−(]$")
_SENTENCE = re.compile(r"[.。]$|[,、].{10}|.{60}")


@dataclass(frozen=True, slots=True)
class Box:
    """A cleaned paragraph. `left` and `right` are shares of the page's width; other measures, of its height.

    `size` is the font's. `declared_title` means that the file itself calls this the title.
    """

    text: str
    left: float
    right: float
    top: float
    bottom: float
    size: float
    bulleted: bool = False
    upright: bool = True
    declared_title: bool = False
    colour: tuple[int, ...] = ()

    @property
    def letters(self) -> int:
        return sum(map(str.isalpha, self.text))


PageBoxes = list[Box]


def usual_size(boxes: PageBoxes) -> float:
    """Return the size of the median letter; 0 if there is none."""
    remaining = sum(box.letters for box in boxes) / 2
    for box in sorted(boxes, key=lambda box: box.size):
        remaining -= box.letters
        if remaining < 0:
            return box.size
    return 0


def with_whole_title(page: PageBoxes) -> PageBoxes:
    """Join the pieces of the title that the file declares. Subtitles and further headings become body."""
    declared = [box for box in page if box.declared_title]
    if not declared:
        return page
    pieces = declared[:1]
    for box in declared[1:]:
        last = pieces[-1]
        if box.top - last.bottom < 2 * last.size and (box.size > 0.85 * last.size or last.text.endswith(":")):
            pieces.append(box)
    title = replace(
        pieces[0], text=reduce(join_lines, (box.text for box in pieces)), bottom=pieces[-1].bottom
    )
    rest = [replace(box, declared_title=False) for box in page if box not in pieces]
    return [replace(title, declared_title=title.letters <= _LONGEST), *rest]


def find_title(page: PageBoxes) -> Box | None:
    """Find the large text at the head of the page, or else text that stands out, as on a section page."""
    if declared := next((box for box in page if box.declared_title), None):
        return declared
    candidates = [box for box in page if _may_be_title(box)]
    if not candidates:
        return None
    largest = max(candidates, key=lambda box: (round(box.size, 3), -box.top))
    head = _heading([box for box in candidates if box.top < HEAD])
    if head and head.size >= _LARGE and _is_set_apart(head, page):
        return head
    if head and _stands_out(head, page) and head.size * _DWARFS > largest.size:
        return head
    if _stands_out(largest, page) and not (head and head.size * 1.25 > largest.size):
        return largest
    return head if head and _is_set_apart(head, page) and not _SENTENCE.search(head.text) else None


def _may_be_title(box: Box) -> bool:
    return box.upright and not box.bulleted and 2 <= box.letters <= _LONGEST and not _FORMULA.search(box.text)


def _heading(boxes: PageBoxes) -> Box | None:
    """Return the highest of those that are about as large as any."""
    size = max((box.size for box in boxes), default=0)
    return min((box for box in boxes if box.size >= 0.85 * size), key=lambda box: box.top, default=None)


def _stands_out(box: Box, page: PageBoxes) -> bool:
    """Return whether the box is larger than the other text. Fine print is no measure, if there is more."""
    others = [other for other in page if other is not box]
    usual = usual_size([other for other in others if other.size >= _SMALLEST]) or usual_size(others)
    return box.size >= usual * (1.3 if PRINT < box.size < _SMALLEST else _STANDS_OUT)


def _is_set_apart(box: Box, page: PageBoxes) -> bool:
    """Return whether a heading stands above everything but fine print."""
    rivals = [other for other in page if other is not box and other.letters and other.size >= _SMALLEST]
    return box.size >= _SMALLEST and all(other.top >= box.bottom - box.size / 2 for other in rivals)
