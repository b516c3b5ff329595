"""Opens PDFs and draws their pages with pdfium, which only one thread may use at a time."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from io import BytesIO
from pathlib import Path

import pypdfium2 as pdfium

from lector.adapters.documents.limits import UnreadableDeck
from lector.adapters.documents.sandbox import MAX_SIDE_PX
from lector.scoring.errors import LectorError, UsageError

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


def draw(path: Path, page: int, width_px: int) -> bytes:
    """Draw a page as a PNG, in this process. Other processes ask through `sandbox.page_picture`."""
    try:
        with open_pdf(path) as document:
            if not 1 <= page <= len(document):
                raise UsageError(f"{path.name} has pages 1 to {len(document)}, not {page}.")
            return _png(document[page - 1], width_px)
    except UnreadableDeck as error:
        raise LectorError(f"{path.name} {error}") from error
    except (OSError, pdfium.PdfiumError) as error:
        raise LectorError(
            f"Page {page} of {path.name} cannot be drawn; check that the file opens."
        ) from error


def _png(page: pdfium.PdfPage, width_px: int) -> bytes:
    width, height = page.get_size()
    # pdfium rounds sizes up, so aim just below the whole number.
    scale = min((width_px - 0.01) / width, (MAX_SIDE_PX - 0.01) / height)
    picture = BytesIO()
    with closing(page), closing(page.render(scale=scale)) as bitmap:
        bitmap.to_pil().save(picture, "PNG")
    return picture.getvalue()
