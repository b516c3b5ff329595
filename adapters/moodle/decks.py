"""Fetches the decks of one Moodle course."""

import html
from collections.abc import Set
from dataclasses import dataclass

from lector.adapters.documents.limits import DeckLimits, UnreadableDeck
from lector.adapters.materials.base import DeckFile
from lector.adapters.moodle.books import BookFetcher
from lector.adapters.moodle.client import MoodleClient
from lector.adapters.moodle.download_cache import CachedFile, DownloadCache
from lector.adapters.moodle.files import FileFetcher
from lector.adapters.moodle.responses import Module
from lector.scoring.reading.events import SECOND

_KINDS = ("resource", "folder", "book", "h5pactivity")


@dataclass(frozen=True, slots=True)
class DeckFetcher:
    client: MoodleClient
    cache: DownloadCache
    limits: DeckLimits

    def fetch(self, modules: list[Module], open_modules: Set[int]) -> tuple[list[DeckFile], list[str]]:
        """Return the decks in the course page's order, and warnings. Raises MoodleError and OSError."""
        decks: list[DeckFile] = []
        warnings: list[str] = []
        for module in modules:
            if module.modname in _KINDS:
                copies, more_warnings = self._copies(module)
                decks += [self._deck(module, copy, module.id not in open_modules) for copy in copies]
                warnings += more_warnings
        self.cache.keep_only({deck.key for deck in decks})
        return decks, warnings

    def _copies(self, module: Module) -> tuple[list[CachedFile], list[str]]:
        if module.contents is None:
            # Listed, but closed to the token: what we have of it still stands.
            copies = [copy for copy in self.cache.copies(module.id) if self.cache.holds(copy)]
            return copies, [] if copies else [_closed(module)]
        if module.modname != "book":
            return FileFetcher(self.client, self.cache, self.limits).fetch(module, module.contents)
        try:
            return [BookFetcher(self.client, self.cache, self.limits).fetch(module)], []
        except UnreadableDeck as error:
            return [], [f"{html.unescape(module.name)} {error}."]

    def _deck(self, module: Module, copy: CachedFile, withheld: bool) -> DeckFile:
        ids = [f"{self.client.url}/mod/{module.modname}/view.php?id={copy.key}"]
        if module.modname == "h5pactivity" and module.contextid:
            ids.append(f"{self.client.url}/xapi/activity/{module.contextid}")
        return DeckFile(
            key=copy.key,
            name=copy.name,
            path=self.cache.folder / copy.file,
            modified_us=copy.modified_s * SECOND,
            fingerprint=copy.digest,
            ids=tuple(ids),
            page_ids=tuple(number for number, _ in copy.chapters),
            withheld=withheld,
        )


def _closed(module: Module) -> str:
    if module.uservisible and module.modname == "h5pactivity":
        remedy = "add mod_h5pactivity_get_h5pactivities_by_courses to the token's service"
    else:
        remedy = "allow moodle/course:ignoreavailabilityrestrictions in the token's role"
    return f"The files of {html.unescape(module.name)} are closed to the token: {remedy}."
