"""Finds the pages whose text is only a picture or is garbled, and has them read by OCR."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence

from PIL.Image import Image

from lector.adapters.documents.layout.boxes import HEAD, Box, PageBoxes
from lector.adapters.documents.limits import page_list
from lector.adapters.documents.tesseract import Tesseract

PICTURED = 0.3
"""A page may be a scan if pictures cover this share of it."""

_SMALL = 0.04
_MARGIN = 0.12
_SCANNER = re.compile(r"(?i)^scanned (?:with|by|using)\b|camscanner|でスキャン$")


def with_scans_read(
    pages: Sequence[PageBoxes],
    pictured: Collection[int],
    garbled: Collection[int],
    draw: Callable[[int], Image | None],
    tesseract: Tesseract,
    warn: Callable[[str], object],
) -> list[PageBoxes]:
    """Replace the text of scans and garbled pages, and warn of those left unread. Pages count from 1.

    A `pictured` page is a scan if it has no text but stamps, so a slide with a title and a photo is none.
    """
    repeated = _repeated(pages, pictured)
    read = list(pages)
    unread = []
    for number in sorted({*pictured, *garbled}):
        page = pages[number - 1]
        stamps = [box for box in page if number in pictured and _is_stamp(box, repeated)]
        own = [box for box in page if box not in stamps]
        if number in garbled or not any(box.letters > 1 for box in own):
            picture = draw(number) if tesseract.is_ready() else None
            seen = tesseract.read(picture) if picture else []
            stamped = {_wording(box) for box in stamps}
            seen = [box for box in seen if _wording(box) not in stamped and not _SCANNER.search(box.text)]
            read[number - 1] = seen or own
            unread += [number] * (not seen)
    if unread:
        cause = "pictures, or fonts that do not name their letters"
        warn(f"has no text that can be read on {page_list(unread)} ({cause}); {tesseract.remedy()}")
    return read


def _wording(box: Box) -> str:
    return "".join(filter(str.isalpha, box.text.casefold()))


def _repeated(pages: Sequence[PageBoxes], pictured: Collection[int]) -> set[str]:
    """Return the wordings that stand on most of the pictured pages, other than as a title."""
    counts: Counter[str] = Counter()
    everywhere = len(pictured) == len(pages)
    for number in pictured:
        boxes = (box for box in pages[number - 1] if not box.declared_title)
        counts.update({_wording(box) for box in boxes if everywhere or box.top > HEAD or box.size < _SMALL})
    fewest = max(2 if everywhere else 3, 0.8 * len(pictured))
    return {wording for wording, count in counts.items() if count >= fewest}


def _is_stamp(box: Box, repeated: set[str]) -> bool:
    marginal = box.size < _SMALL and (box.bottom < _MARGIN / 2 or box.top > 1 - _MARGIN)
    return marginal or not box.upright or _wording(box) in repeated or bool(_SCANNER.search(box.text))
