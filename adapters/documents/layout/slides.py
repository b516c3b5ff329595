"""Pages of placed text into slides."""

from lector.adapters.documents.layout.boxes import Page
from lector.adapters.documents.layout.cover import read_cover
from lector.adapters.documents.layout.furniture import without_furniture
from lector.adapters.documents.layout.titles import find_title
from lector.scoring.slides import Slide


def slides_of(pages: list[Page]) -> list[Slide]:
    """One slide a page. Bodies keep the order of the boxes."""
    return [_slide(page, first=at == 0) for at, page in enumerate(without_furniture(pages))]


def _slide(page: Page, first: bool) -> Slide:
    title, body = (first and read_cover(page)) or (find_title(page), page)
    return Slide(title.text if title else "", "\n".join(box.text for box in body if box is not title))
