"""Extracts the paragraphs that a tagged PDF, as Office exports it, declares."""

import ctypes
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

_HEADINGS = frozenset({"Title", "H", "H1", "H2"})
_PARAGRAPHS = _HEADINGS | {"H3", "H4", "H5", "H6", "P", "LI", "TD", "TH", "Caption"}


class ParagraphTag(NamedTuple):
    """A paragraph. `number` is unique on its page; `text` is its wording, where the file spells that out."""

    number: int
    heading: bool
    text: str


def tags(page: pdfium.PdfPage) -> dict[int, ParagraphTag]:
    """Return the paragraph of each piece of marked content, by its id; empty for a file without tags."""
    tree = raw.FPDF_StructTree_GetForPage(page)
    if not tree:
        return {}
    try:
        count = raw.FPDF_StructTree_CountChildren(tree)
        roots = filter(None, (raw.FPDF_StructTree_GetChildAtIndex(tree, at) for at in range(count)))
        found: dict[int, ParagraphTag] = {}
        for number, parts in enumerate(parts for root in roots for parts in _paragraphs(root)):
            tag = ParagraphTag(number, _kind(parts[0]) in _HEADINGS, _wording(parts))
            found.update((mark, tag) for part in parts for mark in _marks(part))
        return found
    finally:
        raw.FPDF_StructTree_Close(tree)


def _paragraphs(element: Any) -> Iterator[list[Any]]:
    """Yield each paragraph's element and those inside it, outer ones first so that inner ones win."""
    if _kind(element) in _PARAGRAPHS:
        yield list(_descend(element))
    for child in _children(element):
        yield from _paragraphs(child)


def _wording(parts: list[Any]) -> str:
    """Join the parts' text. A lone space is not written, so parts that meet in Latin letters get one."""
    text = "\0".join(filter(None, (_string(raw.FPDF_StructElement_GetActualText, part) for part in parts)))
    return re.sub("(?<=[A-Za-z])\0(?=[A-Za-z])", " ", text).replace("\0", "")


def _descend(element: Any) -> Iterator[Any]:
    yield element
    for child in _children(element):
        yield from _descend(child)


def _children(element: Any) -> Iterator[Any]:
    count = raw.FPDF_StructElement_CountChildren(element)
    return filter(None, (raw.FPDF_StructElement_GetChildAtIndex(element, at) for at in range(count)))


def _marks(element: Any) -> list[int]:
    count = raw.FPDF_StructElement_CountChildren(element)
    marks = (raw.FPDF_StructElement_GetChildMarkedContentID(element, at) for at in range(count))
    return [mark for mark in marks if mark >= 0]


def _kind(element: Any) -> str:
    return _string(raw.FPDF_StructElement_GetType, element)


def _string(getter: Callable[..., int], element: Any) -> str:
    buffer = ctypes.create_string_buffer(getter(element, None, 0))
    getter(element, buffer, len(buffer))
    return buffer.raw[:-2].decode("utf-16-le", errors="replace")
