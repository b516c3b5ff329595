"""A course's versions, and which of them a moment of reading counts under."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass

import msgspec

from lector.scoring.calendar import Calendar
from lector.scoring.matrix import Weights
from lector.scoring.reading.events import Material

NEVER = 2**62


class DeckCapabilities(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a version can tell about the pages of one deck."""

    readable: bool = True
    has_page_ids: bool = False
    revisions: tuple[str, ...] = ()

    def serves(self, material: Material) -> bool:
        if material.pages_by_id and self.readable and not self.has_page_ids:
            return False
        return not (material.revision and self.revisions) or material.revision in self.revisions


class DeckVersion(msgspec.Struct, frozen=True):
    """One deck in one version. A slide keeps its number across revisions; `slides` lists them by page."""

    slides: tuple[int, ...]
    weights: dict[int, Weights]
    """By slide, with the store's topic numbers."""
    page_ids: tuple[int, ...] = ()
    revisions: dict[str, tuple[int, ...]] = {}
    """The slides of each revision that events may name."""

    def pages(self, material: Material) -> dict[int, int]:
        """The slide for each page, as this material's reader tells pages."""
        if material.pages_by_id:
            return dict(zip(self.page_ids, self.slides, strict=False))
        return dict(enumerate(self.revisions.get(material.revision, self.slides), 1))


def unknown_slide(page: int) -> int:
    """The stand-in for a page that the deck does not have. Applied to a stand-in, it gives the page."""
    return -1 - page


@dataclass(frozen=True, slots=True)
class MatrixVersion:
    number: int
    start_us: int
    calendar: Calendar
    decks: Mapping[int, DeckCapabilities]


@dataclass(frozen=True, slots=True)
class VersionHistory:
    """Versions are numbered from 1. Those before `restated` take its topics and calendar."""

    versions: tuple[MatrixVersion, ...]
    restated: int = 0

    def in_force(self, time_us: int) -> tuple[MatrixVersion, int]:
        """The version at this moment, and when the next one starts."""
        following = bisect_right(self.versions, time_us, lo=1, key=lambda version: version.start_us)
        until = self.versions[following].start_us if following < len(self.versions) else NEVER
        return self.versions[following - 1], until

    def holder(self, deck: int, material: Material, since: MatrixVersion) -> MatrixVersion | None:
        """The first version from `since` on that holds the deck; one that could read it comes first."""
        unreadable = None
        for version in self.versions[since.number - 1 :]:
            holding = version.decks.get(deck)
            if holding is not None and holding.serves(material):
                if holding.readable:
                    return version
                unreadable = unreadable or version
        return unreadable

    def counted_as(self, version: MatrixVersion) -> MatrixVersion:
        return self.versions[max(version.number, self.restated) - 1]
