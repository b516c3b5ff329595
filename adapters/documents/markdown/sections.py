"""Finds the sections of a Markdown deck by the levels of its slides' headings."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from lector.scoring.slides import Section, Slide

_HEADING = re.compile(r"<h([1-6])\b")
_ONLY_HEADINGS = re.compile(r"(?s)\s*(?:<h[1-6]\b(?:(?!</h[1-6]>|<img).)*</h[1-6]>\s*)+")


def heading_sections(pages: Sequence[str], slides: Sequence[Slide]) -> Iterator[Section]:
    """Yield the later slides whose heading is above the usual level, or that show nothing but headings."""
    levels = [int(found[1]) if (found := _HEADING.search(page)) else 0 for page in pages]
    counts = Counter(filter(None, levels[1:]))
    usual = max(counts, key=lambda level: (counts[level], level), default=0)
    for number, (page, slide, level) in enumerate(zip(pages, slides, levels, strict=True), 1):
        if number > 1 and 0 < level < usual:
            yield Section(number, slide.title, level - 1)
        elif number > 1 and slide.title and _ONLY_HEADINGS.fullmatch(page):
            yield Section(number, slide.title, mark="divider")
