"""Refuses decks that are too large or encrypted, before they are parsed."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from zipfile import ZipFile

from pydantic import Field

from lector.scoring.errors import LectorError
from lector.scoring.settings_base import SettingsGroup

MEGABYTE = 1_000_000


class UnreadableDeck(LectorError):
    """A file gives no slides. The message is the deck's warning: cause and remedy, without its name."""


def page_list(pages: Sequence[int]) -> str:
    """Name pages in a warning, such as `pages 2, 5-9`."""
    runs = ([page for _, page in run] for _, run in groupby(enumerate(pages), lambda pair: pair[1] - pair[0]))
    named = (f"{run[0]}-{run[-1]}" if len(run) > 2 else ", ".join(map(str, run)) for run in runs)
    return f"page{'s' * (len(pages) > 1)} {', '.join(named)}"


def damaged_pages(pages: Sequence[int]) -> str:
    return f"has damaged parts on {page_list(pages)}, which are left out; export it again"


class DeckLimits(SettingsGroup):
    """How large a deck may be. A deck past one of these limits gives no slides and a warning."""

    max_megabytes: float = Field(default=500, gt=0, description="The largest slide file that is read.")
    max_pages: int = Field(default=3000, gt=0, description="The most pages that a deck may have.")
    max_unpacked_megabytes: float = Field(
        default=1000, gt=0, description="The most that an office or .h5p file may unpack to."
    )
    max_parsing_seconds: float = Field(
        default=120, gt=0, le=86_400, description="How long one deck may take to parse before it is given up."
    )
    max_conversion_seconds: float = Field(
        default=180, gt=0, le=86_400, description="How long LibreOffice may take to convert one deck."
    )
    max_conversion_megabytes: float = Field(
        default=2000, gt=0, le=4000, description="The most memory that LibreOffice may use for one deck."
    )
    convert_unconfined: bool = Field(
        default=False,
        description="Run LibreOffice even where it cannot be denied the network and other files.",
    )
    ocr_languages: tuple[str, ...] = Field(
        default=("eng", "jpn"), description="Tesseract's languages for scans. An empty list turns OCR off."
    )
    max_cache_megabytes: float = Field(
        default=5000, gt=0, description="The most disk space that converted decks and pictures may take."
    )

    def check_bytes(self, size: int) -> None:
        if size > self.max_megabytes * MEGABYTE:
            raise UnreadableDeck(
                f"is {size / MEGABYTE:.4g} MB, over the limit of {self.max_megabytes:g}; "
                "compress its pictures or raise max_megabytes"
            )

    def check_pages(self, pages: int) -> None:
        if pages > self.max_pages:
            raise UnreadableDeck(
                f"has {pages} pages, over the limit of {self.max_pages}; split it or raise max_pages"
            )

    def check_unpacked(self, size: int) -> None:
        if size > self.max_unpacked_megabytes * MEGABYTE:
            raise UnreadableDeck(
                f"unpacks to {size / MEGABYTE:.4g} MB, over the limit of {self.max_unpacked_megabytes:g}; "
                "remove its media or raise max_unpacked_megabytes"
            )


_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = 0x1


def check_archive(path: Path, limits: DeckLimits) -> None:
    """Check a zip file before it is unpacked. `zipfile` never gives more of a member than it declares."""
    with path.open("rb") as file:
        if file.read(4) == _COMPOUND_FILE:
            raise UnreadableDeck(
                f"is encrypted or in an older format; save it as {path.suffix.lower()} without a password"
            )
    with ZipFile(path) as archive:
        members = archive.infolist()
    if any(member.flag_bits & _ENCRYPTED for member in members):
        raise UnreadableDeck("is encrypted; save it without a password")
    limits.check_unpacked(sum(member.file_size for member in members))
