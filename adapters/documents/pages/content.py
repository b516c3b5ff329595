"""Identifies a deck's file by its content, so that what is cached never mixes two revisions."""

import hashlib
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from lector.adapters.documents.formats import cause_of
from lector.adapters.documents.limits import DeckLimits, UnreadableDeck
from lector.scoring.errors import LectorError, UsageError


class DeckChanged(LectorError):
    def __init__(self) -> None:
        super().__init__("This revision of the deck has been replaced or removed. Open the deck again.")


@dataclass(frozen=True, slots=True)
class DeckContent:
    """A file, and the digest of one revision of it. The file may have changed or gone since."""

    path: Path
    digest: str

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[0-9a-f]{64}", self.digest):
            raise UsageError("A deck's digest is 64 hexadecimal digits.")

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def copy_to(self, target: Path) -> None:
        """Copy this revision. Raises DeckChanged if the file no longer holds it."""
        try:
            source = self.path.open("rb")
        except OSError:
            raise DeckChanged from None
        with source, target.open("wb") as copy:
            shutil.copyfileobj(source, copy)
        if _digest(target, self.suffix) != self.digest:
            raise DeckChanged


def content_of(path: Path, limits: DeckLimits) -> DeckContent:
    """Read the whole file for its digest. Raises UnreadableDeck."""
    try:
        limits.check_bytes(path.stat().st_size)
        if not path.is_file():  # Reading a pipe would never end.
            raise UnreadableDeck("is not a file; check the path")
        return DeckContent(path, _digest(path, path.suffix.lower()))
    except OSError as error:
        raise UnreadableDeck(cause_of(path, error)) from error


def _digest(path: Path, suffix: str) -> str:
    """The suffix is part of the digest, because it decides how the bytes are read."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha256(f"{suffix}:".encode())).hexdigest()
