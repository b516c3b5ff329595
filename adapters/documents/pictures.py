"""Pictures of PDF pages."""

from contextlib import closing
from io import BytesIO
from pathlib import Path

import pypdfium2 as pdfium

from lector.adapters.documents.limits import UnreadableDeck
from lector.adapters.documents.pdf.engine import open_pdf
from lector.scoring.errors import LectorError, UsageError

MAX_SIDE_PX = 4096


def page_picture(path: Path, page: int, width_px: int) -> bytes:
    """A PNG of a page, counted from 1; narrower than asked only if it would be over `MAX_SIDE_PX` high.

    Safe from any thread. Raises `UsageError` for a wrong page or width, `LectorError` for a bad file.
    """
    if not 1 <= width_px <= MAX_SIDE_PX:
        raise UsageError(f"A picture is 1 to {MAX_SIDE_PX} pixels wide, not {width_px}.")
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
