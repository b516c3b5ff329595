"""Fetches a Moodle Book as a `.book` file, in which each chapter is a slide. A Page is one chapter."""

import hashlib
import html
import re
from collections.abc import Iterator
from dataclasses import dataclass

import msgspec

from lector.adapters.documents.limits import MEGABYTE, DeckLimits, UnreadableDeck
from lector.adapters.documents.moodle_book import Chapter as StoredChapter
from lector.adapters.materials.files import display_name
from lector.adapters.moodle.book_images import ImageFetcher, chapter_images
from lector.adapters.moodle.client import MoodleClient
from lector.adapters.moodle.download_cache import CachedFile, DownloadCache
from lector.adapters.moodle.errors import MoodleError, web_page
from lector.adapters.moodle.responses import Chapter, File, Module

# Moodle puts numbered titles above the text. They repeat the title, and change when a chapter is inserted.
_ADDED_TITLES = re.compile(r"\A(?:<h[34]>[^\n]*?</h[34]>){1,2}(?=<div|\Z)")
_WHOLE_PAGE = re.compile(r"\s*<(!doctype|html)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class BookFetcher:
    client: MoodleClient
    cache: DownloadCache
    limits: DeckLimits

    def fetch(self, module: Module) -> CachedFile:
        """Update the local copy, fetching only changed chapters. Raises UnreadableDeck past a limit."""
        name = f"{display_name(html.unescape(module.name))}.book"
        chapters = (_chapters if module.modname == "book" else _only_chapter)(module, name)
        self.limits.check_pages(len(chapters))
        marks = tuple(
            (n, f"{file.timemodified}{'>' if sub else ':'}{title}") for n, title, sub, file in chapters
        )
        known = next((copy for copy in self.cache.copies(module.id) if self.cache.holds(copy)), None)
        texts = [file for *_, file in chapters]
        images = ImageFetcher(self.client, self.cache, self.limits).fetch(module, texts, known)
        if known and (known.chapters, known.images) == (marks, images):
            return self.cache.record(msgspec.structs.replace(known, name=name))
        kept, pages, size = self._pages(known), [], 0
        for mark, (_, title, subchapter, file) in zip(marks, chapters, strict=True):
            text = kept[mark].html if mark in kept else self._download(module, file, name)
            pages.append(StoredChapter(title, text, chapter_images(file, images), subchapter))
            size += len(pages[-1].html.encode())
            self.limits.check_bytes(size)
        digest = _digest([number for number, _ in marks], pages)
        stored = self.cache.store(self.cache.receive([msgspec.json.encode(pages)]), digest, name)
        modified_s = max((file.timemodified or 0 for file in module.contents or ()), default=0)
        copy = CachedFile(
            module.id, str(module.id), "", name, "", digest, size, modified_s, stored, marks, images
        )
        return self.cache.record(copy)

    def _pages(self, known: CachedFile | None) -> dict[tuple[int, str], StoredChapter]:
        if known is None:
            return {}
        pages = msgspec.json.decode((self.cache.folder / known.file).read_bytes(), type=list[StoredChapter])
        return dict(zip(known.chapters, pages, strict=True))

    def _download(self, module: Module, file: File, name: str) -> str:
        what = f"a chapter of {name}"
        with self.client.download(file.fileurl or "", what) as response:
            body = b"".join(self.client.chunks(response, self.limits.max_megabytes * MEGABYTE, what))
        text = body.decode(errors="replace")
        if module.modname == "page" and "attachment" in response.headers.get("content-disposition", ""):
            return text  # Its author may have pasted a whole document into it.
        if _WHOLE_PAGE.match(text):
            raise web_page(what)
        return _ADDED_TITLES.sub("", text)


def _chapters(module: Module, name: str) -> list[tuple[int, str, bool, File]]:
    """List the chapters that students see, in order: id, title, whether it is a subchapter, and file."""
    files = {f"{file.filepath}{file.filename}": file for file in module.contents or ()}
    try:
        structure = msgspec.json.decode(files["/structure"].content or "[]", type=list[Chapter])
        return [
            (
                int(chapter.href.partition("/")[0]),
                html.unescape(chapter.title),
                sub,
                files[f"/{chapter.href}"],
            )
            for chapter, sub in _flattened(structure)
            if chapter.hidden in (0, "0")
        ]
    except (KeyError, ValueError, RecursionError):
        raise MoodleError(
            f"Moodle did not list the chapters of {name}. Allow mod/book:read in the token's role."
        ) from None


def _only_chapter(page: Module, name: str) -> list[tuple[int, str, bool, File]]:
    """Return a Page's text as a chapter. Its other files are the pictures in it."""
    texts = [file for file in page.contents or () if (file.filepath, file.filename) == ("/", "index.html")]
    if not texts:
        raise UnreadableDeck("is listed without its text")
    return [(1, html.unescape(page.name), False, texts[-1])]


def _flattened(chapters: list[Chapter], nested: bool = False) -> Iterator[tuple[Chapter, bool]]:
    for chapter in chapters:
        yield chapter, nested
        yield from _flattened(chapter.subitems, nested=True)


def _digest(ids: list[int], pages: list[StoredChapter]) -> str:
    """Hash the text alone, since Moodle disguises e-mail addresses at random for every fetch."""
    texts = [(page.title, html.unescape(re.sub(r"<[^<>]*>", " ", page.html)).split()) for page in pages]
    subchapters = [index for index, page in enumerate(pages) if page.subchapter]
    return hashlib.sha1(msgspec.json.encode([ids, texts, *subchapters])).hexdigest()
