"""Caches a file that many courses depend on, so that it is parsed once for each change."""

from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from lector.adapters.materials.filenames import fingerprint
from lector.scoring.errors import LectorError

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
