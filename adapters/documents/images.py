"""Finds and reads the images that belong to a deck, and no other files."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote
from zipfile import BadZipFile, ZipFile

from lector.adapters.documents.limits import MEGABYTE
from lector.scoring.errors import LectorError

MAX_IMAGE_BYTES = 20 * MEGABYTE
MEDIA_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".avif": "image/avif",
    ".svg": "image/svg+xml",
}
IMAGE_HEADERS = {
    "Content-Security-Policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:",
    "X-Content-Type-Options": "nosniff",
}
"""Serve every image with these: an SVG file that is opened by itself could otherwise run a script."""


@dataclass(frozen=True, slots=True)
class DeckImage:
    """An image, by its path from the deck's folder or, for H5P, within the package."""

    name: str

    @property
    def media_type(self) -> str:
        return MEDIA_TYPES.get(Path(self.name).suffix.lower(), "application/octet-stream")


def is_image(name: str) -> bool:
    return Path(name).suffix.lower() in MEDIA_TYPES


def local_name(address: str) -> str:
    """Return the path that a relative address names, or nothing for any other address."""
    name = unquote(re.split("[?#]", address.strip())[0]).replace("\\", "/")
    return "" if re.match(r"/|[A-Za-z][A-Za-z0-9+.-]*:", name) else name


def image_file(folder: Path, name: str) -> Path | None:
    """Return the image file of that name, unless it lies outside the folder once links are followed."""
    try:
        path = (folder / name).resolve(strict=True)
        is_own = path.is_relative_to(folder.resolve()) and is_image(name) and is_image(path.name)
        return path if is_own and path.is_file() and path.stat().st_size <= MAX_IMAGE_BYTES else None
    except (OSError, ValueError, RuntimeError):
        return None


def packed_images(package: ZipFile) -> set[str]:
    members = package.infolist()
    return {one.filename for one in members if is_image(one.filename) and one.file_size <= MAX_IMAGE_BYTES}


def read_image(deck: Path, image: DeckImage) -> bytes:
    """Return an image's bytes, after checking again that it is the deck's own. Raises LectorError."""
    try:
        if deck.suffix.lower() == ".h5p":
            with ZipFile(deck) as package:
                if image.name in packed_images(package):
                    return package.read(image.name)
        elif path := image_file(deck.parent, image.name):
            return path.read_bytes()
    except (OSError, BadZipFile) as error:
        raise LectorError(f"An image of {deck.name} cannot be read ({type(error).__name__}).") from None
    raise LectorError(f"{deck.name} no longer has this image.")
