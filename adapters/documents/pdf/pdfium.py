"""The one door to pdfium, which may be used by one thread at a time."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import pypdfium2 as pdfium

from lector.adapters.documents.limits import UnreadableDeck

_LOCK = threading.Lock()


@contextmanager
def open_pdf(path: Path) -> Iterator[pdfium.PdfDocument]:
    """Blocks while another thread has a PDF open. Nothing taken from the document outlives the block."""
    with _LOCK, path.open("rb") as file:
        try:
            document = pdfium.PdfDocument(file)
        except pdfium.PdfiumError as error:
            if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
                raise UnreadableDeck("is encrypted; save it without a password") from error
            raise UnreadableDeck("is damaged or not a PDF file; export it again") from error
        with closing(document):
            yield document
