"""Finds the sections that the layout of a deck's pages shows: its dividers and its running header."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise

from lector.adapters.documents.layout.boxes import HEAD, Box, PageBoxes, find_title, with_whole_title
from lector.scoring.slides import Section

# Measures are shares of the page.
_MARGIN = 0.1
_SIDEBAR = 0.2
_SMALL, _LARGE = 0.036, 0.06
_MOST_SUBTITLES, _MOST_SUBTITLE_LETTERS = 2, 100
_SENTENCE_END = (".", "。", ",", "、", ":", "!")
_PAGE_NUMBER = re.compile(r"\W*\d+\W*(?:\d+\W*)?$")

_Style = tuple[str, float, tuple[int, ...]]


def sections_of(pages: list[PageBoxes]) -> list[Section]:
    pages = [with_whole_title(page) for page in pages]
    return [*_running_header(pages), *_dividers(pages)]


def _dividers(pages: list[PageBoxes]) -> Iterator[Section]:
    """Yield the pages that show a full-sized title below the usual place, and at most a subtitle."""
    inner = [[b for b in page if b.declared_title or (b.letters > 1 and not _edge(b))] for page in pages]
    titles = [find_title(page) for page in inner]
    usual = min(statistics.median([title.size for title in titles if title] or [0]), _LARGE)
    for number, (page, title) in enumerate(zip(inner, titles, strict=True), 1):
        if number == 1 or not title or title.top < HEAD or title.size < 0.95 * usual:
            continue
        rest = [box for box in page if box is not title]
        sparse = len(rest) <= _MOST_SUBTITLES and sum(box.letters for box in rest) <= _MOST_SUBTITLE_LETTERS
        if sparse and not title.text.endswith(_SENTENCE_END) and not any(box.bulleted for box in rest):
            yield Section(number, title.text, mark="divider")


def _running_header(pages: list[PageBoxes]) -> list[Section]:
    """Find small text at an edge that names the current section.

    A navigation bar lists every section, and the current one has a colour of its own.
    """
    styles: defaultdict[_Style, dict[int, PageBoxes]] = defaultdict(dict)
    for number, page in enumerate(pages, 1):
        for box in page:
            if box.letters > 1 and not box.declared_title and (edge := _edge(box)):
                styles[edge, round(box.size, 3), box.colour].setdefault(number, []).append(box)
    found = [runs for shown in styles.values() if len(shown) > len(pages) / 2 and (runs := _runs(shown))]
    # Sections are fewer than subsections. In a bar of two, the dimmed name changes too, but moves backwards.
    best = min(found, key=lambda runs: (len(runs), _moves_backwards(runs)), default=[])
    return [Section(number, _label(box), mark="header") for number, box in best]


def _runs(shown: dict[int, PageBoxes]) -> list[tuple[int, Box]]:
    """Return where the first changing text of one style changes, if each wording keeps to its own pages."""
    counts = Counter(label for boxes in shown.values() for label in set(map(_label, boxes)))
    first = {
        number: min(changing, key=lambda box: (round(box.top, 2), box.left))
        for number, boxes in shown.items()
        if (changing := [box for box in boxes if counts[_label(box)] < 0.9 * len(shown)])
    }
    runs = [list(numbers) for _, numbers in groupby(first, lambda number: _label(first[number]))]
    firsts = Counter(map(_label, first.values()))
    keeps_to_itself = all(counts[label] == count for label, count in firsts.items())
    # A name may come back, as "Introduction" does in a deck of two parts.
    rarely_returns = len(runs) <= 1.25 * len(firsts)
    if len(first) > len(shown) / 2 and 1 < len(runs) <= len(first) / 2 and keeps_to_itself and rarely_returns:
        return [(run[0], first[run[0]]) for run in runs]
    return []


def _moves_backwards(runs: list[tuple[int, Box]]) -> bool:
    return any(after.left + after.top < box.left + box.top for (_, box), (_, after) in pairwise(runs))


def _label(box: Box) -> str:
    return _PAGE_NUMBER.sub("", box.text) if "/" in box.text else box.text


def _edge(box: Box) -> str | None:
    """Return the edge of the page along which this is small print, if any."""
    if box.size >= _SMALL:
        return None
    if box.right < _SIDEBAR and _MARGIN < box.top < 1 - _MARGIN:
        return "left"
    if box.left > 1 - _SIDEBAR and _MARGIN < box.top < 1 - _MARGIN:
        return "right"
    return "top" if box.top < _MARGIN else "bottom" if box.top > 1 - _MARGIN else None
