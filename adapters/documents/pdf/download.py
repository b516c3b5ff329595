"""Makes the PDF that may be downloaded: the pages as they are drawn and their web links, and nothing else."""

import re
from contextlib import closing
from io import BytesIO
from pathlib import Path

import pypdfium2 as pdfium
from pypdfium2 import raw

from lector.adapters.documents.pdf.navigation import links
from lector.adapters.documents.pdf.pdfium import open_pdf
from lector.adapters.documents.pdf.pictures import draw, remove_annotations

# What a page can carry besides annotations: layers, files, actions, and its editor's private copy.
# pdfium cannot take these out, but it writes every dictionary uncompressed and in this form.
_UNSEEN = re.compile(rb"/Type/OCG\b|/(?:EF|AA|OC|PieceInfo)(?:<<| \d+ 0 R)")
_PICTURE_WIDTH_PX = 2000


def write_download(path: Path, target: Path) -> None:
    """Copy the pages into a new PDF. If anything unseen comes with them, use their pictures instead."""
    with open_pdf(path) as document:
        copy = _copied(document)
    if _UNSEEN.search(copy):
        with open_pdf(path) as document:
            copy = _drawn(document)
    target.write_bytes(copy)


def _copied(document: pdfium.PdfDocument) -> bytes:
    addresses = []
    for page in document:
        with closing(page):
            addresses.append([(area, to) for area, to in links(page) if isinstance(to, str)])
            if raw.FPDFPage_GetAnnotCount(page):
                draw(page, 1)  # This leaves the shown annotations only, and gives each an appearance.
                raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
                remove_annotations(page)
    with closing(pdfium.PdfDocument.new()) as copy:
        copy.import_pages(document)
        for page, found in zip(copy, addresses, strict=True):
            for area, address in found:
                link = raw.FPDFPage_CreateAnnot(page, raw.FPDF_ANNOT_LINK)
                raw.FPDFAnnot_SetRect(link, area)
                raw.FPDFAnnot_SetBorder(link, 0, 0, 0)
                raw.FPDFAnnot_SetURI(link, address.encode())
                raw.FPDFPage_CloseAnnot(link)
            page.close()
        return _saved(copy)


def _drawn(document: pdfium.PdfDocument) -> bytes:
    with closing(pdfium.PdfDocument.new()) as copy:
        for page in document:
            with closing(page), closing(copy.new_page(*page.get_size())) as new:
                jpeg = BytesIO()
                draw(page, _PICTURE_WIDTH_PX).save(jpeg, "JPEG", quality=85)
                picture = pdfium.PdfImage.new(copy)
                picture.load_jpeg(jpeg, inline=True)
                picture.set_matrix(pdfium.PdfMatrix().scale(*page.get_size()))
                new.insert_obj(picture)
                new.gen_content()
        return _saved(copy)


def _saved(document: pdfium.PdfDocument) -> bytes:
    file = BytesIO()
    document.save(file)
    return file.getvalue()
