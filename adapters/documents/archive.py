"""Zip files, opened within the limits."""

from pathlib import Path
from zipfile import ZipFile

from lector.adapters.documents.limits import DeckLimits, UnreadableDeck

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = 0x1


def check_archive(path: Path, limits: DeckLimits) -> None:
    """Refuse before anything is unpacked. `zipfile` never gives more of a member than it declares."""
    with path.open("rb") as file:
        if file.read(4) == _COMPOUND_FILE:
            raise UnreadableDeck(
                "is encrypted or in the old .ppt format; save it as .pptx without a password"
            )
    with ZipFile(path) as archive:
        members = archive.infolist()
    if any(member.flag_bits & _ENCRYPTED for member in members):
        raise UnreadableDeck("is encrypted; save it without a password")
    limits.check_unpacked(sum(member.file_size for member in members))
