"""Keeps a copy of each deck revision, so that a reader that is open outlasts a change to the deck's file."""

from collections.abc import Collection
from contextlib import suppress
from functools import lru_cache, partial
from math import inf
from pathlib import Path
from zipfile import ZipFile

import msgspec

from lector.adapters.documents.formats import TEXT_SUFFIXES
from lector.adapters.documents.images import read_image
from lector.adapters.documents.pages.content import DeckChanged, content_of
from lector.adapters.documents.pages.disk_cache import DiskCache
from lector.adapters.documents.rendered import RenderedDeck
from lector.adapters.documents.sandbox import rendered_deck
from lector.connector.config.settings import Settings
from lector.connector.store import surrogate_ids
from lector.connector.store.deck_files import DeckRevision
from lector.scoring.errors import LectorError
from lector.scoring.reading.events import DAY

KEPT_DAYS = 2
_PAGES = "pages.json"


class KeptFiles:
    """A PDF or an office file is kept as it is, and any other deck as an archive of its HTML and images."""

    def __init__(self, settings: Settings) -> None:
        self._folder, self._limits = settings.data_dir.absolute() / "revisions", settings.decks
        self._files = DiskCache(self._folder, inf)

    def find(self, revision: DeckRevision) -> Path | None:
        """Return a revision's copy, if there is one, and mark it as used."""
        return self._files.find(kept_name(revision))

    def keep(self, revision: DeckRevision) -> Path:
        """Return a revision's copy, which is made if the deck's file still holds it. Raises LectorError."""
        write = (
            partial(self._render, revision) if revision.suffix in TEXT_SUFFIXES else revision.source.copy_to
        )
        return self._files.make(kept_name(revision), write)

    def delete_unused(self, current: Collection[DeckRevision], now_us: int) -> None:
        """Delete the copies that have been neither current nor read for `KEPT_DAYS`."""
        wanted = {self.find(revision) for revision in current}
        for path in self._folder.glob("*"):
            with suppress(OSError):  # It is tried again the next time.
                if path not in wanted and path.stat().st_mtime_ns // 1000 < now_us - KEPT_DAYS * DAY:
                    path.unlink()

    def _render(self, revision: DeckRevision, target: Path) -> None:
        path = revision.source.path
        self._require_unchanged(revision)
        rendered = rendered_deck(path, self._limits, revision.markdown)
        with ZipFile(target, "w") as archive:
            archive.writestr(_PAGES, msgspec.json.encode(rendered))
            for index, image in enumerate(rendered.images):
                with suppress(LectorError):  # The pages are of use without it.
                    archive.writestr(str(index), read_image(path, image))
        self._require_unchanged(revision)

    def _require_unchanged(self, revision: DeckRevision) -> None:
        if content_of(revision.source.path, self._limits).digest != revision.digest:
            raise DeckChanged


def kept_name(revision: DeckRevision) -> str:
    """Name a revision's copy. The name differs whenever the pages may look different."""
    if revision.suffix in TEXT_SUFFIXES:
        return f"{revision.digest}.{surrogate_ids.digest(revision.fingerprint).hex()}.zip"
    return revision.digest + revision.suffix


@lru_cache(maxsize=64)
def kept_pages(archive: Path) -> RenderedDeck:
    with ZipFile(archive) as opened:
        return msgspec.json.decode(opened.read(_PAGES), type=RenderedDeck)


def kept_image(archive: Path, index: int) -> tuple[bytes, str] | None:
    """Return an image with its media type, or None if the archive lacks it."""
    with ZipFile(archive) as opened, suppress(KeyError):
        return opened.read(str(index)), kept_pages(archive).images[index].media_type
    return None
