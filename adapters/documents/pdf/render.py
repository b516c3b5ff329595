"""A page drawn by pdfium, in this process."""

from contextlib import closing
from io import BytesIO
from pathlib import Path

import pypdfium2 as pdfium

from lector.adapters.documents.limits import UnreadableDeck
from lector.adapters.documents.page_images import MAX_SIDE_PX
from lector.adapters.documents.pdf.pdfium import open_pdf
from lector.scoring.errors import LectorError, UsageError


def draw(path: Path, page: int, width_px: int) -> bytes:
    """The work of `pictures.page_picture`."""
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
