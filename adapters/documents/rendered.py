"""Holds a deck's pages as safe HTML, which `rendering` makes."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from html import escape

from lector.adapters.documents.images import DeckImage

_IMAGE = re.compile(r'<img data-image="(\d+)"')


@dataclass(frozen=True, slots=True)
class RenderedDeck:
    """Page n is `pages[n - 1]`, in which `<img data-image="3">` stands for `images[3]`."""

    pages: tuple[str, ...]
    images: tuple[DeckImage, ...]


def with_image_addresses(page: str, address: Callable[[int], str]) -> str:
    """Give each image of a rendered page the address at which its index is served."""
    return _IMAGE.sub(lambda found: f'<img src="{escape(address(int(found[1])))}"', page)
