"""Opens PDFs with pdfium, which only one thread may use at a time."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import pypdfium2 as pdfium

from lector.adapters.documents.limits import UnreadableDeck
from lector.scoring.errors import UsageError

_LOCK = threading.Lock()


@contextmanager
def open_pdf(path: Path) -> Iterator[pdfium.PdfDocument]:
    """Open a PDF, waiting while another thread has one open. Nothing taken from it outlives the block."""
    with _LOCK, path.open("rb") as file:
        try:
            document = pdfium.PdfDocument(file)
        except pdfium.PdfiumError as error:
            if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
                raise UnreadableDeck("is encrypted; save it without a password") from error
            raise UnreadableDeck("is damaged or not a PDF file; export it again") from error
        with closing(document):
            yield document


@contextmanager
def open_page(path: Path, page: int) -> Iterator[pdfium.PdfPage]:
    """Open a page, counted from 1. Raises UsageError if there is none."""
    with open_pdf(path) as document:
        if not 1 <= page <= len(document):
            raise UsageError(f"The deck has pages 1 to {len(document)}, not {page}.")
        with closing(document[page - 1]) as opened:
            yield opened
