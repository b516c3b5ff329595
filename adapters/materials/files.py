"""Interprets the names of files and folders, and notices when a file changes."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Generic, TypeVar
from urllib.parse import quote

from lector.adapters.documents.formats import CONVERTED_SUFFIXES, SUFFIXES
from lector.adapters.materials.course_config import is_iri
from lector.scoring.errors import LectorError

_NOTES = {"readme.md", "license.md", "licence.md", "changelog.md", "contributing.md"}


def display_name(name: str) -> str:
    """Normalise a file's name as readers send it: macOS splits `が` in two, and old shares keep raw bytes."""
    return unicodedata.normalize("NFC", name.encode(errors="backslashreplace").decode())


def is_hidden(name: str) -> bool:
    """Recognise dot files, Office's lock files, and what archivers and file servers leave behind."""
    return name.startswith((".", "~$")) or name in ("__MACOSX", "@eaDir", "lost+found")


def is_deck(name: str) -> bool:
    lower = name.lower()
    return lower.endswith(tuple(SUFFIXES)) and not is_hidden(name) and lower not in _NOTES


def is_exported(name: str, names: Iterable[str]) -> bool:
    """Recognise a file that would have to be converted, though its export of the same name is beside it."""
    stem = display_name(Path(name).stem)
    return name.lower().endswith(CONVERTED_SUFFIXES) and any(
        is_deck(other) and not other.lower().endswith(CONVERTED_SUFFIXES)
        for other in names
        if display_name(Path(other).stem) == stem
    )


def unread_format(name: str) -> str | None:
    """Return a warning if the file holds slides in a format that we do not parse."""
    if name.lower().endswith((".pps", ".key")) and not is_hidden(name) and not is_deck(name):
        return f"{name} is left out: save it as PDF or PPTX."
    return None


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
