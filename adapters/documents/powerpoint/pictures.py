"""Finds the picture that fills a slide, which may be a scan of its text."""

from contextlib import suppress
from io import BytesIO

from PIL import Image
from pptx.oxml.ns import qn
from pptx.slide import Slide

from lector.adapters.documents.layout.scans import PICTURED
from lector.adapters.documents.powerpoint.text import attribute, find_all
from lector.adapters.documents.tesseract import SIDE_PX


def largest_picture(slide: Slide, slide_area: int) -> bytes | None:
    """Return the file of the slide's largest picture, if that covers enough of the slide."""
    with suppress(KeyError, ValueError):  # There is none, or it is damaged or linked.
        areas = {
            attribute(picture, "p:blipFill/a:blip", qn("r:embed")) or "": width * height
            for picture in find_all(slide.element, ".//p:pic")
            for width, height in [
                [float(attribute(picture, "p:spPr/a:xfrm/a:ext", side) or 0) for side in ("cx", "cy")]
            ]
        }
        largest = max(areas, key=areas.__getitem__)
        if areas[largest] >= PICTURED * slide_area:
            return bytes(slide.part.related_part(largest).blob)
    return None


def picture_of(file: bytes) -> Image.Image | None:
    """Return the picture on white, at no more than the size that OCR reads; None if it cannot be opened."""
    with suppress(OSError, ValueError, Image.DecompressionBombError):
        picture = Image.open(BytesIO(file), formats=("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP"))
        picture.thumbnail((SIDE_PX, SIDE_PX))
        return Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return None
