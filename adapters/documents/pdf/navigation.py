"""Extracts a PDF's links and bookmarks."""

import ctypes
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

import msgspec
import pypdfium2 as pdfium
from pypdfium2 import raw

from lector.adapters.documents.pages.records import Bookmark, Overview
from lector.adapters.documents.pdf.pdfium import open_pdf

_ALLOWED = re.compile(r"(?i)https?://[^/]|mailto:.")
# LibreOffice gives each slide a bookmark, with its number and perhaps its title.
_SLIDE_NUMBER = re.compile(r"^Slide \d+(?:$|: )")


def links(page: pdfium.PdfPage) -> Iterator[tuple[raw.FS_RECTF, str | int]]:
    """Yield each link's area in the PDF's units, with its address or page. Other actions are left out."""
    position, link = ctypes.c_int(), raw.FPDF_LINK()
    while raw.FPDFLink_Enumerate(page, position, link):
        action, area = raw.FPDFLink_GetAction(link), raw.FS_RECTF()
        target = _address(page.pdf, action) or _page(page.pdf, action, raw.FPDFLink_GetDest(page.pdf, link))
        if target and raw.FPDFLink_GetAnnotRect(link, area):
            yield area, target


def write_overview(path: Path, target: Path) -> None:
    with open_pdf(path) as document:
        sizes = tuple(document.get_page_size(index) for index in range(len(document)))
        target.write_bytes(msgspec.json.encode(Overview(sizes, tuple(bookmarks(document)))))


def bookmarks(document: pdfium.PdfDocument) -> Iterator[Bookmark]:
    for entry in document.get_toc():
        action = raw.FPDFBookmark_GetAction(entry)
        page = _page(document, action, raw.FPDFBookmark_GetDest(document, entry))
        buffer = ctypes.create_string_buffer(raw.FPDFBookmark_GetTitle(entry, None, 0))
        raw.FPDFBookmark_GetTitle(entry, buffer, len(buffer))
        title = _SLIDE_NUMBER.sub("", " ".join(buffer.raw[:-2].decode("utf-16-le", "replace").split()))
        if page and title:
            yield Bookmark(entry.level + 1, title, page)


def _address(document: pdfium.PdfDocument, action: object) -> str | None:
    buffer = ctypes.create_string_buffer(raw.FPDFAction_GetURIPath(document, action, None, 0) or 1)
    raw.FPDFAction_GetURIPath(document, action, buffer, len(buffer))
    address = quote(buffer.value.strip(), safe="%/:?#[]@!$&'()*+,;=")
    return address if _ALLOWED.match(address) else None


def _page(document: pdfium.PdfDocument, action: object, destination: object) -> int | None:
    # A jump into another file has a destination too.
    if not destination or (action and raw.FPDFAction_GetType(action) != raw.PDFACTION_GOTO):
        return None
    page: int = raw.FPDFDest_GetDestPageIndex(document, destination) + 1
    return page if 1 <= page <= len(document) else None
