"""The title slide, without its names, affiliations, dates and licence."""

import re
from itertools import takewhile

from lector.adapters.documents.layout.boxes import Box, Page
from lector.adapters.documents.layout.titles import HEAD, find_title

_MOST_BOXES = 20
_CREDIT = re.compile(
    r"(?i)\b(?:universit\w+|institute?|college|(?:school|faculty|department) of|dept|laborator(?:y|ies)"
    r"|prof(?:essor)?|dr|instructors?|lecturers?|slides? (?:by|from|adapted)|copyright|licensed under"
    r"|creative commons|cc[ -]by|(?:spring|summer|fall|autumn|winter|semester|term)\W+20\d\d)\b"
    r"|^by |©|\w@\w|https?://|(?<!\d)20\d\d[-/.年]\d|\b\d\d?(?:st|nd|rd|th)?,? (?:\w+,? )?20\d\d\b"
    r"|大学|学部|学科|研究[科室所]|専攻|高専|教授|講師|担当|株式会社"
)
# Two to four capitalised words or initials, or a Japanese name's few kanji.
_NAME = r"(?:[A-ZÀ-Þ][\w'’.-]* ){1,3}[A-ZÀ-Þ][\w'’-]+|[一-鿿々]{1,3} ?[一-鿿々]{1,3}"
_NAMES = re.compile(rf"(?:{_NAME})(?: ?(?:,|、|&|and) ?(?:{_NAME}))*")


def read_cover(page: Page) -> tuple[Box, Page] | None:
    """A first page's title and subtitles, or None if it is an ordinary slide."""
    worded = sorted((box for box in page if box.letters > 1 and box.upright), key=lambda box: box.top)
    plain = [box for box in worded if box.declared_title or not _CREDIT.search(box.text)]
    if not plain or len(worded) > _MOST_BOXES:
        return None
    size = max(box.size for box in plain)
    large = [box for box in plain if box.declared_title] or [box for box in plain if box.size > 0.95 * size]
    title = max(large, key=lambda box: box.letters)
    if not _is_cover(worded, credited=len(plain) < len(worded)):
        return None
    above = [box for box in plain if box.top < title.top and box.size > title.size / 2]
    below = takewhile(lambda box: box in plain, worded[worded.index(title) + 1 :])
    subtitles = [
        box for at, box in enumerate(below) if box in large or (at == 0 and _is_subtitle(box, title))
    ]
    return title, above + subtitles


def _is_cover(page: Page, credited: bool) -> bool:
    """No list or prose, and either a credit or a title lower than an ordinary slide's."""
    title = find_title(page)
    content = [box for box in page if box is not title and not _CREDIT.search(box.text)]
    if sum(box.bulleted or box.text.endswith((".", "。")) for box in content) > credited:
        return False
    return (credited and len(content) <= 8) or (title is not None and title.bottom > 1.3 * HEAD)


def _is_subtitle(box: Box, title: Box) -> bool:
    """What reads like a name is a subtitle only if it stands close under the title."""
    return not _NAMES.fullmatch(box.text) or box.top - title.bottom < 0.6 * title.size
