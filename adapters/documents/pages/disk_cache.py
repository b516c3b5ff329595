"""Keeps files that are costly to make in a folder that several processes may share."""

import os
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from filelock import FileLock

from lector.scoring.errors import LectorError

_OURS = re.compile(r"[0-9a-f]{64}\..*(?<!\.lock)")
# A file that was used this recently may be about to be opened, so it is not evicted.
_IN_USE_S = 60
# Listing the folder is slow, so eviction frees this share of the limit, and waits until it is written again.
_SLACK = 0.1


class CacheError(LectorError):
    """The cache's folder cannot be written."""


class DiskCache:
    """Names start with a SHA-256 digest and a dot. A file's modification time is when it was last used."""

    def __init__(self, folder: Path, max_bytes: float) -> None:
        self._folder = folder.absolute()
        self._max_bytes = max_bytes
        self._room_bytes = 0.0
        self._eviction = threading.Lock()

    def path(self, name: str) -> Path:
        return self._folder / name

    def find(self, name: str) -> Path | None:
        """Return the file and mark it as used, if it is there. This is one system call."""
        try:
            os.utime(path := self.path(name))
        except OSError:
            return None
        return path

    def make(self, name: str, write: Callable[[Path], object]) -> Path:
        """Return the file, which `write` makes at the path it is given unless another process was first.

        Blocks. The file appears whole or not at all. Raises CacheError if the folder cannot be written.
        """
        lock = self.path(f"{name}.lock")
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(lock):
                try:
                    return self.find(name) or self._add(name, write)
                finally:
                    lock.unlink(missing_ok=True)
        except OSError as error:
            raise CacheError(
                f"The cache {self._folder} cannot be written ({error.strerror}). Make room, or set cache_dir."
            ) from error

    def _add(self, name: str, write: Callable[[Path], object]) -> Path:
        part = self.path(f"{name}.{uuid4().hex}.part")
        try:
            write(part)
            with part.open("rb") as file:
                os.fsync(file.fileno())
            written = part.stat()
            path = part.replace(self.path(name))
        finally:
            part.unlink(missing_ok=True)
        with self._eviction:
            self._room_bytes -= written.st_size
            if self._room_bytes < 0:
                self._evict(written.st_mtime - _IN_USE_S)
                self._room_bytes = self._max_bytes * _SLACK
        return path

    def _evict(self, used_before_s: float) -> None:
        files = []
        for path in self._folder.iterdir():
            if _OURS.fullmatch(path.name):
                with suppress(FileNotFoundError):  # Another process has evicted it.
                    status = path.stat()
                    files.append((status.st_mtime, status.st_size, path))
        excess = sum(size for _, size, _ in files) - self._max_bytes * (1 - _SLACK)
        for used_s, size, path in sorted(files):
            if excess <= 0 or used_s > used_before_s:
                return
            path.unlink(missing_ok=True)
            excess -= size
