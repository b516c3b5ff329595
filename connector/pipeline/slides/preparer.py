"""Keeps and converts new deck revisions ahead of their first reader, in a thread of its own."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from lector.adapters.documents.office.libreoffice import OFFICE_SUFFIXES
from lector.adapters.documents.pages.content import DeckContent
from lector.adapters.documents.pages.page_cache import PageCache
from lector.connector.config.settings import Settings
from lector.connector.pipeline.slides.kept_files import KeptFiles
from lector.connector.store.confirmed_time import confirmed_us
from lector.connector.store.database import Store
from lector.connector.store.deck_files import DeckRevision, newest_revisions
from lector.connector.store.keys import has_keys
from lector.connector.store.queries.courses import all_courses
from lector.scoring.calendar import from_us
from lector.scoring.errors import LectorError


class Preparer:
    """It leaves out ended courses, and a store whose pages nobody uses. What fails waits for its reader."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self._store, self._web_url = store, settings.web.url
        self._kept, self._cache = KeptFiles(settings), PageCache(settings.cache_dir, settings.decks)
        self._keeping, self._converting = (ThreadPoolExecutor(1, "prepare") for _ in range(2))
        self._pass: Future[list[Future[None]]] | None = None
        self._closed = False

    def start(self) -> Future[list[Future[None]]]:
        """Begin a pass over all decks, unless one is waiting to begin. Its result is its conversions."""
        if not self._pass or self._pass.running() or self._pass.done():
            self._pass = self._keeping.submit(self._keep_all)
        return self._pass

    def close(self) -> None:
        self._closed = True
        self._cache.close()
        for thread in (self._keeping, self._converting):
            thread.shutdown(wait=False, cancel_futures=True)

    def _keep_all(self) -> list[Future[None]]:
        with self._store.read() as db:
            now_us = confirmed_us(db)
            today, conversions = from_us(now_us).date(), []
            running = [one.number for one in all_courses(db) if (one.calendar.last_day or today) >= today]
            current = newest_revisions(db, running) if self._web_url or has_keys(db) else []
        self._kept.delete_unused(current, now_us)
        for revision in current:
            if not self._closed and not self._kept.find(revision):
                with suppress(LectorError):
                    self._kept.keep(revision)
                    if revision.suffix in OFFICE_SUFFIXES:
                        conversions.append(self._converting.submit(self._convert, revision))
        return conversions

    def _convert(self, revision: DeckRevision) -> None:
        with suppress(LectorError):
            content = DeckContent(self._kept.keep(revision), revision.digest)
            self._cache.hidden_pages(content).result()
            self._cache.prepare(content).result()
