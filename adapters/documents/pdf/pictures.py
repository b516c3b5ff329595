"""Draws a PDF's pages, with the marks that lie on them but without comments and attachments."""

from collections.abc import Set
from contextlib import closing
from pathlib import Path

import pypdfium2 as pdfium
from PIL.Image import Image
from pypdfium2 import raw

from lector.adapters.documents.pages.records import MAX_SIDE_PX
from lector.adapters.documents.pdf.pdfium import open_page

_SHOWN = {
    getattr(raw, f"FPDF_ANNOT_{kind}")
    for kinds in (
        ("FREETEXT", "STAMP", "WATERMARK", "WIDGET"),
        ("INK", "LINE", "SQUARE", "CIRCLE", "POLYGON", "POLYLINE"),
        ("HIGHLIGHT", "UNDERLINE", "SQUIGGLY", "STRIKEOUT"),
    )
    for kind in kinds
}
_NOT_ON_SCREEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW | raw.FPDF_ANNOT_FLAG_INVISIBLE


def write_png(path: Path, target: Path, page: int, width_px: int) -> None:
    with open_page(path, page) as opened:
        draw(opened, width_px).save(target, "PNG")


def write_webp(path: Path, target: Path, page: int, width_px: int) -> None:
    with open_page(path, page) as opened:
        draw(opened, width_px).save(target, "WEBP", quality=85, method=2)


def draw(page: pdfium.PdfPage, width_px: int) -> Image:
    """Draw a page; narrower than asked if it would be higher than `MAX_SIDE_PX`."""
    remove_annotations(page, keep=_SHOWN)
    width, height = page.get_size()
    # pdfium rounds sizes up, so aim just below the whole number.
    scale = min((width_px - 0.01) / width, (MAX_SIDE_PX - 0.01) / height)
    with closing(page.render(scale=scale)) as bitmap:
        picture: Image = bitmap.to_pil().convert("RGB")
    return picture


def remove_annotations(page: pdfium.PdfPage, keep: Set[int] = frozenset()) -> None:
    """Remove all annotations but the visible ones of the kinds to keep. The file does not change."""
    for index in reversed(range(raw.FPDFPage_GetAnnotCount(page))):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind, flags = raw.FPDFAnnot_GetSubtype(annotation), raw.FPDFAnnot_GetFlags(annotation)
        raw.FPDFPage_CloseAnnot(annotation)
        if kind not in keep or flags & _NOT_ON_SCREEN:
            raw.FPDFPage_RemoveAnnot(page, index)
