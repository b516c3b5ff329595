"""Gives the pages of a deck revision in any format. Waiting for one takes no thread."""

import asyncio
import re
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path
from typing import Literal, TypeVar

from lector.adapters.documents.formats import TEXT_SUFFIXES
from lector.adapters.documents.limits import UnreadableDeck
from lector.adapters.documents.office.libreoffice import find_program
from lector.adapters.documents.office.suffixes import POWERPOINT_SUFFIXES
from lector.adapters.documents.pages.content import DeckChanged, DeckContent
from lector.adapters.documents.pages.disk_cache import CacheError
from lector.adapters.documents.pages.job_queue import Busy, Priority
from lector.adapters.documents.pages.page_cache import DRAWN_SUFFIXES, PageCache
from lector.adapters.documents.pages.records import Bookmark
from lector.adapters.documents.rendered import with_image_addresses
from lector.connector.config.settings import Settings
from lector.connector.pipeline.refresh.scans import last_seen_us
from lector.connector.pipeline.slides.kept_files import KeptFiles, kept_image, kept_name, kept_pages
from lector.connector.store.database import Store
from lector.connector.store.deck_files import DeckRevision, slides_of
from lector.scoring.errors import LectorError
from lector.scoring.slides import Slide
from lector.scoring.topics.normalize import is_japanese

T = TypeVar("T")
Kind = Literal["pictures", "html", "text"]
_BOOKMARKS_WAIT_S = 2
_ONLY_A_NUMBER = re.compile(r"(?i)(slide|page|スライド|ページ)?\s*(番号)?\s*\d+")


@dataclass(frozen=True, slots=True)
class ShownRevision:
    """A deck revision with its stored text."""

    file: DeckRevision
    slides: tuple[Slide, ...]

    @property
    def drawn(self) -> bool:
        return self.file.suffix in DRAWN_SUFFIXES


@dataclass(frozen=True, slots=True)
class Outline:
    """How a revision can be shown, the pages of its hidden slides, and its table of contents."""

    kind: Kind
    hidden: frozenset[int]
    contents: tuple[Bookmark, ...]


class DeckPages:
    """One for each process. Methods that give a file raise what `PageCache` does."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._limits = store, settings.decks
        self.cache = PageCache(settings.cache_dir, settings.decks)
        self._kept = KeptFiles(settings)
        self._copying = ThreadPoolExecutor(2, "kept-files")
        self._copies: dict[str, Future[Path]] = {}
        self._counted: set[tuple[str, int]] = set()

    def load(self, course: int, file: DeckRevision) -> ShownRevision:
        """Add a revision's text. Blocks. It raises DeckChanged rather than give a hidden slide's text."""
        slides = slides_of(self._store, file.text)
        if file.digest:
            return ShownRevision(file, slides)
        # Until its first refresh, a store of an earlier release knows no files and holds hidden slides' text.
        if file.suffix in DRAWN_SUFFIXES:
            file = replace(file, digest=self._digest_if_unchanged(course, Path(file.path)))
        if file.suffix in POWERPOINT_SUFFIXES:
            if not file.digest:
                raise DeckChanged
            hidden = self.cache.hidden_pages(file.source).result()
            slides = tuple(Slide("", "") if page in hidden else one for page, one in enumerate(slides, 1))
        return ShownRevision(file, slides)

    async def outline(self, shown: ShownRevision) -> Outline:
        """Start to prepare the pages, and say what is known of them without waiting for a conversion."""
        titles = _by_titles(shown.slides)
        if not shown.drawn:
            return Outline("html" if await self._archive(shown) else "text", frozenset(), titles)
        hidden: frozenset[int] = frozenset()
        try:
            content = await self._content(shown)
            hidden = await _result(self.cache.hidden_pages(content))
            if content.suffix != ".pdf" and not self.cache.prepare(content, Priority.IN_VIEW).done():
                find_program(content.suffix, self._limits)
                return Outline("pictures", hidden, titles)
            overview = self.cache.overview(content, len(shown.slides))
            bookmarks = (await asyncio.wait_for(_result(overview), _BOOKMARKS_WAIT_S)).bookmarks
        except (Busy, TimeoutError):
            return Outline("pictures", hidden, titles)
        except LectorError:
            return Outline("text", hidden, titles)
        real = tuple(mark for mark in bookmarks if not _ONLY_A_NUMBER.fullmatch(mark.title))
        has_bookmarks = len(real) > 1 and content.suffix not in POWERPOINT_SUFFIXES
        return Outline("pictures", hidden, real if has_bookmarks else titles)

    async def picture(self, shown: ShownRevision, page: int, width_px: int, priority: Priority) -> Path:
        return await _result(self.cache.picture(await self._drawable(shown), page, width_px, priority))

    async def png(self, shown: ShownRevision, page: int, width_px: int, priority: Priority) -> Path:
        return await _result(self.cache.png(await self._drawable(shown), page, width_px, priority))

    async def text_layer(self, shown: ShownRevision, page: int, priority: Priority) -> Path:
        return await _result(self.cache.text_layer(await self._drawable(shown), page, priority))

    async def download(self, shown: ShownRevision) -> Path:
        return await _result(self.cache.download(await self._drawable(shown)))

    async def html(self, shown: ShownRevision, page: int, images_at: str) -> str | None:
        """Return a page as rendered, with its images below this address, or None if there is only text."""
        if not (archive := await self._archive(shown)):
            return None
        return with_image_addresses(kept_pages(archive).pages[page - 1], lambda index: f"{images_at}{index}")

    async def image(self, shown: ShownRevision, index: int) -> tuple[bytes, str] | None:
        archive = await self._archive(shown)
        return await asyncio.to_thread(kept_image, archive, index) if archive else None

    async def _archive(self, shown: ShownRevision) -> Path | None:
        if shown.file.digest and shown.file.suffix in TEXT_SUFFIXES:
            with suppress(LectorError):
                archive = await self._copy(shown.file)
                return archive if len(kept_pages(archive).pages) == len(shown.slides) else None
        return None

    async def _drawable(self, shown: ShownRevision) -> DeckContent:
        """Return the file, once its pictures are known to be as many as the slides."""
        content, count = await self._content(shown), len(shown.slides)
        if (content.digest, count) not in self._counted:
            await _result(self.cache.overview(content, count))
            self._counted.add((content.digest, count))
        return content

    async def _content(self, shown: ShownRevision) -> DeckContent:
        file = shown.file
        if not file.digest:
            raise UnreadableDeck("has changed or gone since it was read")
        try:
            return DeckContent(await self._copy(file), file.digest)
        except (DeckChanged, CacheError):  # The cache may have its pages, and checks the file's digest.
            return file.source

    async def _copy(self, file: DeckRevision) -> Path:
        if found := self._kept.find(file):
            return found
        name = kept_name(file)
        if not (copy := self._copies.get(name)):
            copy = self._copies[name] = self._copying.submit(self._kept.keep, file)
            copy.add_done_callback(lambda _: self._copies.pop(name, None))
        return await asyncio.shield(asyncio.wrap_future(copy))

    def _digest_if_unchanged(self, course: int, path: Path) -> str:
        with self._store.read() as db:
            seen_us = last_seen_us(db, course)
        with suppress(OSError, UnreadableDeck):
            digest = self.cache.content(path).digest
            return digest if path.stat().st_ctime_ns // 1000 <= seen_us else ""
        return ""


def public_slides(store: Store, file: DeckRevision) -> tuple[Slide, ...]:
    """Return a revision's text without opening its file, or none if hidden slides may be among it."""
    return () if file.suffix in POWERPOINT_SUFFIXES and not file.digest else slides_of(store, file.text)


def text_html(slide: Slide) -> str:
    """Return a slide's stored text as HTML."""
    title = f"<h2>{escape(slide.title)}</h2>" if slide.title else ""
    html = title + "".join(f"<p>{escape(line)}</p>" for line in slide.body.splitlines())
    return html and f'<div lang="{"ja" if is_japanese(slide.title + slide.body) else "en"}">{html}</div>'


def _by_titles(slides: tuple[Slide, ...]) -> tuple[Bookmark, ...]:
    """List the slides' titles. Of several in a row with one title, the first stands for all."""
    found: list[Bookmark] = []
    for page, slide in enumerate(slides, 1):
        if slide.title and not (found and found[-1].title == slide.title):
            found.append(Bookmark(1, slide.title, page))
    return tuple(found)


async def _result(future: Future[T]) -> T:
    return future.result() if future.done() else await asyncio.wrap_future(future)
