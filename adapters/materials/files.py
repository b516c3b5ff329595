"""Interprets the names of files and folders, and notices when a file changes."""

import os
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Generic, TypeVar
from urllib.parse import quote

from lector.adapters.documents.formats import SUFFIXES
from lector.adapters.documents.office.libreoffice import OFFICE_SUFFIXES
from lector.adapters.materials.course_config import is_iri
from lector.scoring.errors import LectorError

_NOTES = {"readme", "license", "licence", "changelog", "contributing"}
_MOST_NAMED = 100
_SOURCES = tuple(suffix for suffix in OFFICE_SUFFIXES if suffix != ".pptx")
_OTHER_DOCUMENTS = (
    *(".epub", ".mobi", ".azw3", ".djvu", ".xps", ".oxps", ".ps", ".dvi", ".txt", ".html", ".htm", ".xhtml"),
    *(".mht", ".mhtml", ".ipynb", ".rmd", ".rnw", ".mdx", ".tex", ".typ", ".rst", ".adoc", ".org", ".nb"),
    *(".pages", ".numbers", ".dot", ".dotm", ".wpd", ".wps", ".dps", ".jtd", ".hwp", ".hwpx", ".pub", ".one"),
    *(".xls", ".xlsx", ".xlsm", ".ods", ".odg", ".sxi", ".sxw", ".vsd", ".vsdx", ".gslides", ".gdoc"),
    *(".zip", ".7z", ".rar"),
)


def display_name(name: str) -> str:
    """Normalise a file's name as readers send it: macOS splits `が` in two, and old shares keep raw bytes."""
    return unicodedata.normalize("NFC", name.encode(errors="backslashreplace").decode())


def is_hidden(name: str) -> bool:
    """Recognise dot files, Office's lock files, and what archivers and file servers leave behind."""
    return name.startswith((".", "~$")) or name in ("__MACOSX", "@eaDir", "lost+found")


def is_deck(name: str) -> bool:
    lower = name.lower()
    is_note = lower.endswith(".md") and lower.removesuffix(".md") in _NOTES
    return lower.endswith(SUFFIXES) and not is_hidden(name) and not is_note


def export_of(name: str, names: Iterable[str]) -> str | None:
    """Return the deck of the same name that is read in place of an office file, if one is beside it."""
    if not name.lower().endswith(_SOURCES):
        return None
    stem = display_name(Path(name).stem)
    twins = (other for other in names if display_name(Path(other).stem) == stem)
    return next((other for other in twins if is_deck(other) and not other.lower().endswith(_SOURCES)), None)


def is_document(name: str) -> bool:
    """Recognise a file that students might read, whether or not it can be a deck."""
    lower = name.lower()
    is_other = lower.endswith(_OTHER_DOCUMENTS) and lower.rpartition(".")[0] not in _NOTES
    return is_deck(name) or (is_other and not is_hidden(name))


def left_out(names: Iterable[str], remedy: str = "to make a deck of one, save it as PDF") -> list[str]:
    """Return one warning that names these documents, or none if there are none."""
    ordered = sorted(map(display_name, names), key=natural_order)
    more = f" and {len(ordered) - _MOST_NAMED} more" if len(ordered) > _MOST_NAMED else ""
    verb = "are" if len(ordered) > 1 else "is"
    return [f"{', '.join(ordered[:_MOST_NAMED])}{more} {verb} left out: {remedy}."] if ordered else []


def unread_documents(names: Collection[str], decks: Collection[str]) -> list[str]:
    """Return warnings about the documents among one folder's `names` that are not its `decks`."""
    exports = {name: export_of(name, decks) for name in names if is_document(name) and name not in decks}
    warnings = left_out(name for name, export in exports.items() if not export)
    for name, export in exports.items():
        warnings += left_out([name], f"{display_name(export)} is taken to be its export") if export else []
    return warnings


def natural_order(name: str) -> tuple[list[str | int], str]:
    """Return a sort key under which `2` comes before `10`, in full-width digits too, and `a` before `a-2`."""
    stem = re.sub(r"\.[a-z][a-z0-9]*$", "", unicodedata.normalize("NFKC", name).casefold())
    parts = re.split(r"(\d{1,100})", stem)
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def default_course_id(name: str) -> str:
    return f"urn:lector:course:{quote(name, safe='')}"


def course_id(name: str) -> str:
    """Return the name itself if it is an IRI, and else an IRI made from it."""
    return name if is_iri(name) else default_course_id(name)


def fingerprint(path: Path | os.DirEntry[str]) -> tuple[str, int]:
    """Return text that differs whenever the file may differ, and its modification time. Raises OSError.

    The inode and its change time are part of it, since copying can keep both size and modification time.
    """
    status = path.stat()
    stamp = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ino}:{status.st_ctime_ns}"
    return stamp, status.st_mtime_ns // 1000


T = TypeVar("T")


class WatchedFile(Generic[T]):
    def __init__(self, path: Path, read: Callable[[], T]) -> None:
        self._path = path
        self._read = read
        self._known: tuple[str, T | LectorError] | None = None

    def content(self) -> T:
        """Return what `read` gives for the file as it is now, or raise the LectorError that it raises."""
        try:
            stamp, _ = fingerprint(self._path)
        except OSError as error:
            raise LectorError(f"{self._path} cannot be read: {error.strerror}.") from None
        if self._known is None or self._known[0] != stamp:
            self._known = stamp, self._attempt()
        content = self._known[1]
        if isinstance(content, LectorError):
            raise type(content)(*content.args)
        return content

    def _attempt(self) -> T | LectorError:
        try:
            return self._read()
        except LectorError as error:
            # A fault in the text stays until the file changes; a fault of the disk may pass.
            if isinstance(error.__context__, OSError):
                raise
            return error
