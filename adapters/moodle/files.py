"""Fetches the slide files of a resource, a folder or an H5P activity when they change."""

import hashlib
import re
from dataclasses import dataclass
from itertools import count
from urllib.parse import quote

import httpx
from msgspec.structs import replace

from lector.adapters.documents.limits import MEGABYTE, DeckLimits, UnreadableDeck
from lector.adapters.documents.office.libreoffice import OFFICE_SUFFIXES
from lector.adapters.materials.files import (
    display_name,
    export_of,
    is_hidden,
    natural_order,
    unread_documents,
)
from lector.adapters.moodle.client import MoodleClient
from lector.adapters.moodle.download_cache import CachedFile, DownloadCache
from lector.adapters.moodle.errors import MoodleError, web_page
from lector.adapters.moodle.responses import File, Module

_SUFFIXES = (".pdf", ".h5p", *OFFICE_SUFFIXES)
_MAIN = ""
"""The place of the file that a resource or an activity opens with, whatever it is called."""


@dataclass(frozen=True, slots=True)
class FileFetcher:
    client: MoodleClient
    cache: DownloadCache
    limits: DeckLimits

    def fetch(self, module: Module, files: list[File]) -> tuple[list[CachedFile], list[str]]:
        """Return current copies of the decks among these files, and warnings about the files left out."""
        files = _shown(module, files)
        places = _places(module, files)
        warnings = unread_documents(
            [file.filename or "" for file in files], [file.filename or "" for file in places.values()]
        )
        copies = []
        for place, file in places.items():
            known = self.cache.copies(module.id)
            same = next((copy for copy in known if copy.place == place), None)
            gone = [copy for copy in known if copy.place not in places]
            try:
                copies.append(self.cache.record(self._current(module.id, place, file, same, gone)))
            except UnreadableDeck as error:
                warnings.append(f"{file.filename} {error}.")
            except MoodleError as error:
                # One broken upload must not hold up the course, but a deck that we had is never dropped so.
                if same or gone or error.code not in ("filenotfound", "toolarge"):
                    raise
                warnings.append(str(error))
        return copies, warnings

    def _current(
        self, module: int, place: str, file: File, same: CachedFile | None, gone: list[CachedFile]
    ) -> CachedFile:
        mark = f"{file.filesize}:{file.timemodified}:{file.fileurl}"
        if same and same.mark == mark and self.cache.holds(same):
            return same
        self.limits.check_bytes(file.filesize)
        name = display_name(file.filename or "")
        likely = same or next((copy for copy in gone if copy.size == file.filesize), None)
        digest, stored = self._download(file, name, likely if likely and self.cache.holds(likely) else None)
        earlier = same or next((copy for copy in gone if copy.digest == digest), None)
        key = earlier.key if earlier else self._new_key(module, place)
        copy = CachedFile(
            module, key, place, name, mark, digest, file.filesize, file.timemodified or 0, stored
        )
        return replace(copy, modified_s=earlier.modified_s) if earlier and earlier.digest == digest else copy

    def _new_key(self, module: int, place: str) -> str:
        """Choose the deck's address suffix. A renamed file keeps its key, so a name may be taken."""
        key = f"{module}&file={quote(place)}" if place else str(module)
        taken = {copy.key for copy in self.cache.copies(module)}
        return next(free for n in count(1) if (free := key if n == 1 else f"{key}&n={n}") not in taken)

    def _download(self, file: File, name: str, likely: CachedFile | None) -> tuple[str, str]:
        """Download the file, and return its SHA-1 and its name in the cache."""
        with self.client.download(file.fileurl or "", name, likely.digest if likely else None) as response:
            if likely and response.status_code == 304:
                return likely.digest, likely.file
            if "html" in response.headers.get("content-type", ""):
                raise web_page(name)
            chunks = self.client.chunks(response, self.limits.max_megabytes * MEGABYTE, name)
            received = self.cache.receive(chunks)
        with received.open("rb") as opened:
            digest = hashlib.file_digest(opened, "sha1").hexdigest()
        if not _is_whole(file, response, received.stat().st_size, digest):
            received.unlink()
            raise MoodleError(
                f"What Moodle sent is not the {name} that it lists. If this lasts, check any proxy in front "
                "of the site."
            )
        return digest, self.cache.store(received, digest, name)


def _is_whole(file: File, response: httpx.Response, size: int, digest: str) -> bool:
    if file.isexternalfile:  # It lives in a repository, and Moodle's facts about it may be stale.
        return True
    etag = re.fullmatch(r'(?:W/)?"([0-9a-f]{40})"', response.headers.get("etag", ""))
    return etag[1] == digest if etag else size == file.filesize


def is_listed(module: Module, copy: CachedFile) -> bool:
    """Say whether a module still has a deck in this copy's place."""
    if module.contents is None or copy.chapters:
        return True
    return copy.place in _places(module, _shown(module, module.contents))


def _shown(module: Module, files: list[File]) -> list[File]:
    """Return the files that students are shown: all of a folder's, and otherwise the main file alone."""
    return files if module.modname == "folder" else sorted(files, key=lambda f: -(f.sortorder or 0))[:1]


def _beside(file: File, files: list[File]) -> list[str]:
    names = (other.filename or "" for other in files if other.filepath == file.filepath)
    return [name for name in names if name.lower().endswith(_SUFFIXES)]


def _places(module: Module, files: list[File]) -> dict[str, File]:
    """Return the decks by place, in natural order."""
    places = {
        f"{file.filepath or '/'}{name}" if module.modname == "folder" else _MAIN: file
        for file in files
        if (name := file.filename or "").lower().endswith(_SUFFIXES)
        and not is_hidden(name)
        and not export_of(name, _beside(file, files))
    }
    return {place: places[place] for place in sorted(places, key=natural_order)}
