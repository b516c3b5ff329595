"""Keeps one course's downloads on disk, with an index that outlives the process."""

import os
import re
import tempfile
import time
from collections.abc import Iterable, Set
from pathlib import Path

import msgspec

_INDEX = "index.json"
_GRACE_S = 7 * 86_400


class CachedImage(msgspec.Struct, frozen=True):
    """The local copy of an image in a Book. `file` is empty if Moodle could not deliver it."""

    place: str
    mark: str
    file: str


class CachedFile(msgspec.Struct, frozen=True):
    """The local copy of one deck."""

    module: int
    key: str
    place: str
    """Where it was last seen within its module."""
    name: str
    mark: str
    """What Moodle's listing said of it then. While that stays, nothing is fetched."""
    digest: str
    size: int
    modified_s: int
    file: str
    chapters: tuple[tuple[int, str], ...] = ()
    """A Book's chapters in order: id and mark."""
    images: tuple[CachedImage, ...] = ()

    @property
    def files(self) -> tuple[str, ...]:
        return self.file, *(image.file for image in self.images)


class DownloadCache:
    """A folder of downloads. Files appear whole or not at all, and never change. Raises OSError."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            copies = msgspec.json.decode((folder / _INDEX).read_bytes(), type=list[CachedFile])
        except (FileNotFoundError, ValueError):
            copies = []
        self._copies = {copy.key: copy for copy in copies}

    def copies(self, module: int) -> list[CachedFile]:
        return [copy for copy in self._copies.values() if copy.module == module]

    def holds(self, copy: CachedFile) -> bool:
        return (self.folder / copy.file).is_file()

    def receive(self, chunks: Iterable[bytes]) -> Path:
        """Write the bytes to a temporary file, for `store`. If `chunks` raises, nothing is left."""
        self.folder.mkdir(parents=True, exist_ok=True)
        descriptor, name = tempfile.mkstemp(dir=self.folder, suffix=".part")
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.writelines(chunks)
                file.flush()
                os.fsync(descriptor)
        except BaseException:
            Path(name).unlink()
            raise
        return Path(name)

    def store(self, received: Path, digest: str, name: str) -> str:
        """Give a received file its lasting name, which still shows people which deck it is."""
        stem, _, suffix = name.rpartition(".")
        safe = re.sub(r"[^\w-]+", "_", stem)[:50]
        return received.replace(self.folder / f"{safe}.{digest[:12]}.{suffix.lower()}").name

    def record(self, copy: CachedFile) -> CachedFile:
        if self._copies.get(copy.key) != copy:
            self._save({**self._copies, copy.key: copy})
        return copy

    def keep_only(self, keys: Set[str]) -> None:
        """Forget the other decks. Their files stay for a week, as the matrix in force may still name them."""
        if not keys >= self._copies.keys():
            self._save({key: copy for key, copy in self._copies.items() if key in keys})

    def _save(self, copies: dict[str, CachedFile]) -> None:
        self.receive([msgspec.json.encode(list(copies.values()))]).replace(self.folder / _INDEX)
        before, self._copies = {file for copy in self._copies.values() for file in copy.files}, copies
        in_use = {_INDEX, *(file for copy in copies.values() for file in copy.files)}
        for path in self.folder.iterdir():
            if path.name in before - in_use:
                path.touch()
            elif path.name not in in_use and path.stat().st_mtime < time.time() - _GRACE_S:
                path.unlink(missing_ok=True)
