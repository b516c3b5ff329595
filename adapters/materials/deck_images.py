"""Notices when an image of a Markdown deck changes, without parsing the deck."""

import hashlib
import html
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from lector.adapters.documents.formats import MARKDOWN_SUFFIXES
from lector.adapters.documents.images import MEDIA_TYPES, local_name
from lector.adapters.materials.files import fingerprint

_SUFFIX = re.compile("|".join(map(re.escape, MEDIA_TYPES)), re.IGNORECASE)
_BEFORE_ADDRESS = re.compile(r"""[(<"'=]|:[ \t]+""")
_LONGEST_ADDRESS = 300
_SEARCHED_CHARACTERS = 10_000_000


def images_fingerprint(deck: Path, deck_fingerprint: str) -> str:
    """Return text that differs whenever an image that the deck names may differ, appear or vanish."""
    stamps = []
    if deck.suffix.lower() in MARKDOWN_SUFFIXES:
        with suppress(OSError):  # The parser reports a deck that cannot be read.
            for name in _possible_names(deck, deck_fingerprint):
                with suppress(OSError, ValueError):
                    stamps.append((name, fingerprint(deck.parent / name)[0]))
    return hashlib.sha1(ascii(stamps).encode()).hexdigest() if stamps else ""


@lru_cache(maxsize=10_000)
def _possible_names(deck: Path, _fingerprint: str) -> tuple[str, ...]:
    """Return all that could be an image's path in any tool's syntax. The file is read once a fingerprint."""
    with deck.open(encoding="utf-8", errors="replace") as file:
        text = file.read(_SEARCHED_CHARACTERS)
    names = set()
    for suffix in _SUFFIX.finditer(text):
        line = text[max(0, suffix.start() - _LONGEST_ADDRESS) : suffix.end()].rpartition("\n")[2]
        for start in _BEFORE_ADDRESS.finditer(line):
            # Slidev keeps the files that it names from the root in the folder `public`.
            names.add(local_name(re.sub("^/(?!/)", "public/", html.unescape(line[start.end() :]))))
    return tuple(sorted(names - {""}))
