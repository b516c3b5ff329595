"""Turns pages of placed text into slides."""

import re

from lector.adapters.documents.layout.boxes import Box, PageBoxes
from lector.adapters.documents.layout.headers_footers import without_headers_footers
from lector.adapters.documents.layout.title_slide import read_title_slide
from lector.adapters.documents.layout.titles import find_title, with_whole_title
from lector.adapters.documents.normalize import JAPANESE
from lector.scoring.slides import Slide

_WORD = re.compile(rf"[^\W\d_][^\s\d_,()|=+…]|[{JAPANESE}]")


def slides_of(pages: list[PageBoxes]) -> list[Slide]:
    """Make one slide of each page. Bodies keep the order of the boxes."""
    bare = without_headers_footers([with_whole_title(page) for page in pages])
    slides = [_slide(find_title(page), page) for page in bare]
    if pages and (title_slide := read_title_slide(pages[0], slides[1:])):
        slides[0] = _slide(*title_slide)
    return slides


def _slide(title: Box | None, page: PageBoxes) -> Slide:
    """Make a slide without the boxes that hold no word, which are axis labels and remains of formulas."""
    body = (box.text for box in page if box is not title and _WORD.search(box.text))
    return Slide(title.text if title else "", "\n".join(body))
