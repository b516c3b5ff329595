"""Turns pages of placed text into slides. Of a title slide it keeps the subject, without the credits."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from lector.adapters.documents.layout.boxes import HEAD, Box, PageBoxes, find_title, with_whole_title
from lector.adapters.documents.layout.headers_footers import without_headers_footers
from lector.adapters.documents.normalize import JAPANESE
from lector.scoring.slides import Slide

_HAS_WORD = re.compile(rf"[^\W\d_][^\s\d_,()|=+…]|[{JAPANESE}]")
_MOST_BOXES = 20
_MOST_LETTERS = 700
_FINE_PRINT = 0.027
_CREDIT = re.compile(
    r"(?i)\b(?:universit\w+|institute?|college|(?:school|faculty|department) of|dept|laborator(?:y|ies)"
    r"|prof(?:essor)?|dr|instructors?|lecturers?|slides? (?:by|from|adapted)|copyright|licensed under"
    r"|creative commons|cc[ -]by|(?:spring|summer|fall|autumn|winter|semester|term)\W+20\d\d)\b"
    r"|^by |©|\w@\w|https?://|(?<!\d)20\d\d[-/.年]\d|\b\d\d?(?:st|nd|rd|th)?,? (?:\w+,? )?20\d\d\b"
    r"|大学|学部|学科|研究[科室所]|専攻|高専|教授|講師|担当|株式会社"
)
# A course's code, or the deck's number in the course.
_LABEL = re.compile(
    r"(?:^[A-Z]{2,5} ?(?:\d/)?\d{3,5}[A-Z]?\b|第 ?[\d一二三四五六七八九十]+ ?[回章講週]"
    r"|(?:[A-Z]{2,5} (?=Chapter))?"
    r"(?i:\b(?:lecture|chapter|week|unit|module|session|lesson)s? #?\d[\d.& -]*))[ :.–—-]*"
)
# The stem of a longer word, a word in katakana, or a pair of kanji.
_TERM = re.compile(r"\b([a-zà-ÿ]{5})|([ァ-ー]{3,})|(?=([一-鿿]{2}))", re.ASCII)
# What a name or a course's name never has.
_PROSE = re.compile(r"[ぁ-ん]|\b(?!and|to|of)[a-z]{2}")


def slides_of(pages: list[PageBoxes]) -> list[Slide]:
    """Make one slide of each page. Bodies keep the order of the boxes."""
    bare = without_headers_footers([with_whole_title(page) for page in pages])
    slides = [_slide(find_title(page), page) for page in bare]
    if pages and (title_slide := _title_slide(pages[0], slides[1:])):
        slides[0] = _slide(*title_slide)
    return slides


def _slide(title: Box | None, page: PageBoxes) -> Slide:
    """Make a slide without the boxes that hold no word, which are axis labels and remains of formulas."""
    body = (box.text for box in page if box is not title and _HAS_WORD.search(box.text))
    return Slide(title.text if title else "", "\n".join(body))


def _title_slide(page: PageBoxes, later: Sequence[Slide]) -> tuple[Box, PageBoxes] | None:
    """Return a first page's title and subtitles, or None if it is an ordinary slide.

    Size alone cannot tell the subject from the course or the author, but the `later` slides speak of it.
    """
    worded = [box for box in page if box.letters > 1 and box.upright]
    if sum(box.letters for box in worded) > _MOST_LETTERS:
        return None
    worded = [box for box in worded if box.size >= _FINE_PRINT] or worded
    if len(worded) > _MOST_BOXES or not _is_title_slide(with_whole_title(worded)):
        return None
    plain = [part for box in worded if not _is_credit(box) for part in _parts(box)]
    if not plain:
        return None
    pages = Counter(term for slide in later for term in _terms(f"{slide.title} {slide.body}"))
    size = max(box.size for box in plain)
    large = [box for box in plain if box.size > size / 2]
    title = max(large, key=lambda box: box.size**2 * _echo(box, pages))
    return title, [box for box in large if _is_subtitle(box, pages)]


def _is_title_slide(page: PageBoxes) -> bool:
    """Return whether the page has no list or prose, and either a credit or an unusually low title."""
    title = find_title(page)
    credited = any(_CREDIT.search(box.text) for box in page if box is not title)
    content = [box for box in page if box is not title and not _CREDIT.search(box.text)]
    if sum(box.bulleted or box.text.endswith((".", "。")) for box in content) > credited:
        return False
    return (credited and len(content) <= 8) or (title is not None and title.bottom > 1.3 * HEAD)


def _is_credit(box: Box) -> bool:
    """Return whether this is a credit. A declared title is one only if it starts as a credit does."""
    return bool((_CREDIT.match if box.declared_title else _CREDIT.search)(box.text))


def _parts(box: Box) -> Iterator[Box]:
    """Yield the text before and after a label."""
    parts = (replace(box, text=text.strip(" :,|–—-")) for text in _LABEL.split(box.text))
    return (part for part in parts if part.letters > 1)


def _terms(text: str) -> set[str]:
    return {"".join(groups) for groups in _TERM.findall(text.casefold())}


def _echo(box: Box, pages: Counter[str]) -> float:
    """Score a box from 1 upwards, by the number of later pages that hold each of its terms."""
    counts = [pages[term] for term in _terms(box.text)] or [0]
    return 1 + sum(map(math.sqrt, counts)) * sum(map(bool, counts)) / len(counts)


def _is_subtitle(box: Box, pages: Counter[str]) -> bool:
    counts = [pages[term] for term in _terms(box.text)] or [0]
    return bool(_PROSE.search(box.text)) or sum(count > 1 for count in counts) > len(counts) / 2
