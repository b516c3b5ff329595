"""Finds the matrix version under which a moment of reading counts."""

from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import chain

import msgspec

from lector.scoring.calendar import Calendar
from lector.scoring.matrix import Weights
from lector.scoring.reading.events import Material

NEVER = 2**62


class DeckCapabilities(msgspec.Struct, frozen=True, omit_defaults=True):
    """The ways in which a matrix version can identify the pages of one deck."""

    readable: bool = True
    has_page_ids: bool = False
    revisions: tuple[str, ...] = ()

    def serves(self, material: Material) -> bool:
        if material.pages_by_id and self.readable and not self.has_page_ids:
            return False
        return not (material.label and self.revisions) or material.label in self.revisions


class DeckVersion(msgspec.Struct, frozen=True):
    """One deck in one matrix version. `slides` has each page's slide number, which revisions keep."""

    slides: tuple[int, ...]
    weights: dict[int, Weights]
    """By slide, with the store's topic numbers."""
    page_ids: tuple[int, ...] = ()
    revisions: dict[str, tuple[int, ...]] = {}
    """The slides of each revision that events may name."""

    def pages(self, material: Material) -> dict[int, int]:
        """Map each page, as this material's reader identifies it, to its slide."""
        if material.pages_by_id:
            return dict(zip(self.page_ids, self.slides, strict=False))
        return dict(enumerate(self.revisions.get(material.label, self.slides), 1))


def unknown_slide(page: int) -> int:
    """Return the stand-in slide for a page that the deck lacks. Given a stand-in, return its page."""
    return -1 - page


@dataclass(frozen=True, slots=True)
class MatrixVersion:
    number: int
    start_us: int
    calendar: Calendar
    decks: Mapping[int, DeckCapabilities]
    texts: Mapping[int, str] = field(default_factory=dict)
    """The digest of each deck's text."""


@dataclass(frozen=True, slots=True)
class VersionHistory:
    """A course's matrix versions, numbered from 1. Those before `restated` take its topics and calendar."""

    versions: tuple[MatrixVersion, ...]
    restated: int = 0

    def in_force(self, time_us: int) -> tuple[MatrixVersion, int]:
        """Return the matrix version at this moment, and when the next one starts."""
        following = bisect_right(self.versions, time_us, lo=1, key=lambda version: version.start_us)
        until = self.versions[following].start_us if following < len(self.versions) else NEVER
        return self.versions[following - 1], until

    def first_with_deck(self, deck: int, material: Material, since: MatrixVersion) -> MatrixVersion | None:
        """Return the first version from `since` on that has the deck, preferring one that could read it."""
        unreadable = None
        for version in self.versions[since.number - 1 :]:
            capabilities = version.decks.get(deck)
            if capabilities is not None and capabilities.serves(material):
                if capabilities.readable:
                    return version
                unreadable = unreadable or version
        return unreadable

    def nearest_with_text(self, deck: int, text: str, now: MatrixVersion) -> MatrixVersion | None:
        """Return the last version up to `now` in which the deck had this text, or else the first after it."""
        in_order = chain(reversed(self.versions[: now.number]), self.versions[now.number :])
        return next((version for version in in_order if version.texts.get(deck) == text), None)

    def counted_as(self, version: MatrixVersion) -> MatrixVersion:
        return self.versions[max(version.number, self.restated) - 1]
