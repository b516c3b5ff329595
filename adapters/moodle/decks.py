"""Fetches the decks of one Moodle course."""

import html
from collections.abc import Sequence
from dataclasses import dataclass

from lector.adapters.documents.limits import DeckLimits, UnreadableDeck
from lector.adapters.materials.base import DeckFile
from lector.adapters.moodle.books import BookFetcher
from lector.adapters.moodle.client import MoodleClient
from lector.adapters.moodle.download_cache import CachedFile, DownloadCache
from lector.adapters.moodle.files import FileFetcher, is_listed
from lector.adapters.moodle.outline import Activity
from lector.adapters.moodle.responses import Module
from lector.scoring.availability import ALWAYS, can_admit
from lector.scoring.reading.events import SECOND


@dataclass(frozen=True, slots=True)
class DeckFetcher:
    client: MoodleClient
    cache: DownloadCache
    limits: DeckLimits
    weekly: bool = False
    """The course has the weekly format, in which section n is the nth week from its start."""

    def fetch(self, activities: Sequence[Activity]) -> tuple[list[DeckFile], list[str]]:
        """Return the decks in the course page's order, and warnings. Raises MoodleError and OSError."""
        decks: list[DeckFile] = []
        warnings: list[str] = []
        for activity in activities:
            copies, more_warnings = self._copies(activity.module)
            decks += [self._deck(activity, copy) for copy in copies]
            warnings += more_warnings
        self.cache.keep_only({deck.key for deck in decks})
        return decks, warnings

    def cached(self, activities: Sequence[Activity]) -> tuple[list[DeckFile], list[str]]:
        """Return the decks that were downloaded before and are still listed, without asking Moodle."""
        return [
            self._deck(activity, copy)
            for activity in activities
            for copy in self.cache.copies(activity.module.id)
            if is_listed(activity.module, copy)
        ], []

    def _copies(self, module: Module) -> tuple[list[CachedFile], list[str]]:
        if module.contents is None:
            # Listed, but closed to the token: what we have of it still stands.
            copies = [copy for copy in self.cache.copies(module.id) if self.cache.holds(copy)]
            return copies, [] if copies else [_closed(module)]
        if module.modname not in ("book", "page"):
            return FileFetcher(self.client, self.cache, self.limits).fetch(module, module.contents)
        try:
            return [BookFetcher(self.client, self.cache, self.limits).fetch(module)], []
        except UnreadableDeck as error:
            return [], [f"{html.unescape(module.name)} {error}."]

    def _deck(self, activity: Activity, copy: CachedFile) -> DeckFile:
        module, withheld = activity.module, not can_admit(activity.rule)
        title = html.unescape(module.name)
        ids = [f"{self.client.url}/mod/{module.modname}/view.php?id={copy.key}"]
        if module.modname == "h5pactivity" and module.contextid:
            ids.append(f"{self.client.url}/xapi/activity/{module.contextid}")
        return DeckFile(
            key=copy.key,
            name=copy.name,
            path=self.cache.folder / copy.file,
            modified_us=copy.modified_s * SECOND,
            fingerprint=copy.digest,
            # The digest of a Book covers its words alone, so an edit may move an image and keep it.
            images=repr((copy.chapters, copy.images)) if copy.chapters else "",
            ids=tuple(ids),
            page_ids=tuple(number for number, _ in copy.chapters),
            withheld=withheld,
            withheld_cause=activity.cause if withheld else None,
            availability=None if withheld or activity.rule == ALWAYS else activity.rule,
            title=f"{title}: {copy.name}" if module.modname == "folder" else title,
            section=activity.section,
            week=activity.place if self.weekly and activity.place else None,
        )


def _closed(module: Module) -> str:
    if module.uservisible and module.modname == "h5pactivity":
        remedy = "add mod_h5pactivity_get_h5pactivities_by_courses to the token's service"
    elif module.modname == "page" and not module.availabilityinfo:
        remedy = "allow mod/page:view in the token's role"
    else:
        remedy = "allow moodle/course:ignoreavailabilityrestrictions in the token's role"
    return f"The files of {html.unescape(module.name)} are closed to the token: {remedy}."
