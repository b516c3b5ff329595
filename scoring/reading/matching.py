"""Matches the material that a statement names to a deck."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from itertools import product
from pathlib import PurePosixPath
from urllib.parse import unquote

from lector.scoring.calendar import Calendar
from lector.scoring.reading.events import Material
from lector.scoring.reading.versions import NEVER, MatrixVersion, VersionHistory

EARLY_DAYS = 28
"""Students read ahead, so this many days before its first day a course can be meant without being named."""
_HOST = re.compile(r"[^:/?#]+://(?:[^/?#]*@)?(\[[^]]*]|[^:/?#]+)")


@dataclass(frozen=True, slots=True)
class KnownCourse:
    number: int
    ids: tuple[str, ...]
    calendar: Calendar


@dataclass(frozen=True, slots=True)
class KnownDeck:
    number: int
    course: KnownCourse
    name: str
    ids: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Match:
    """A matching deck. `version` maps pages to slides; `named` means the statement named the course."""

    deck: KnownDeck
    version: MatrixVersion
    named: bool


def material_name(material_id: str) -> str:
    """Return the last path segment of a material's id, percent-decoded."""
    path = material_id.partition("#")[0].partition("?")[0] if "://" in material_id else material_id
    name = unquote(path.rstrip("/").rpartition("/")[2]).replace("\0", "")
    return unicodedata.normalize("NFC", name)


def deck_names(file_name: str) -> set[str]:
    """Return a file's name with and without its extension."""
    name = unicodedata.normalize("NFC", file_name)
    return {name, name.removesuffix(PurePosixPath(name).suffix)}


def is_other_course(named: str, ids: Collection[str]) -> bool:
    """Check whether a statement names another course of a system that gave this course one of its ids."""
    return named not in ids and (system := _system(named)) is not None and system in map(_system, ids)


@lru_cache(maxsize=4096)
def _system(course_id: str) -> str | None:
    """Return the host that gave out an id, or an empty text for a bare number, or else None."""
    if course_id.isdecimal():
        return ""
    return address[1].lower() if (address := _HOST.match(course_id)) else None


def _beginning_soon(decks: list[KnownDeck], time_us: int) -> list[KnownDeck]:
    """Keep the decks of courses that are about to begin, unless one that has just ended may be meant."""

    def days_until(deck: KnownDeck, day: date | None) -> int:
        return (day - deck.course.calendar.day_of(time_us)).days if day else 0

    if any(-EARLY_DAYS <= days_until(deck, deck.course.calendar.last_day) < 0 for deck in decks):
        return []
    return [deck for deck in decks if 0 < days_until(deck, deck.course.calendar.first_day) <= EARLY_DAYS]


class DeckIndex:
    """Lists each deck under its course's ids, and under the empty id, which stands for any course."""

    def __init__(self, decks: Iterable[KnownDeck], history: Callable[[int], VersionHistory]) -> None:
        self._history = history
        self._by_id: dict[tuple[str, str], list[KnownDeck]] = defaultdict(list)
        self._by_name: dict[tuple[str, str], list[KnownDeck]] = defaultdict(list)
        for deck in decks:
            courses = {"", *deck.course.ids}
            for key in product(courses, set(deck.ids)):
                self._by_id[key].append(deck)
            for key in product(courses, deck_names(deck.name)):
                self._by_name[key].append(deck)

    def candidates(self, material: Material, course: str = "") -> tuple[list[KnownDeck], list[KnownDeck]]:
        """Return the decks with this material's id, and those with its name, in this course or in any."""
        name = material_name(material.id)
        return self._by_id.get((course, material.id), []), self._by_name.get((course, name), [])

    def match(self, material: Material, time_us: int) -> tuple[list[Match], int]:
        """Return the decks that match a material at this moment, and the time until which that stays true."""
        until = NEVER
        for decks, named in self._scopes(material):
            if not named:
                until = min([until, *(deck.course.calendar.period(time_us)[2] for deck in decks)])
                decks = [deck for deck in decks if deck.course.calendar.runs_at(time_us)]
            matches, changes = self._in_versions(decks, material, time_us, named)
            until = min(until, changes)
            if matches:
                return matches, until
        for decks, named in self._scopes(material):
            if not named and (soon := _beginning_soon(decks, time_us)):
                matches, changes = self._in_versions(soon, material, time_us, named)
                return matches, min(until, changes)
        return [], until

    def _scopes(self, material: Material) -> Iterator[tuple[list[KnownDeck], bool]]:
        if material.course:
            yield from ((decks, True) for decks in self.candidates(material, material.course) if decks)
        by_id, by_name = self.candidates(material)
        yield by_id, False
        yield [deck for deck in by_name if not is_other_course(material.course, deck.course.ids)], False

    def _in_versions(
        self, decks: list[KnownDeck], material: Material, time_us: int, named: bool
    ) -> tuple[list[Match], int]:
        """Keep the deck in a course's nearest matrix version, so a new file succeeds the one it replaced.

        A version with the text that the statement names comes before any other.
        """
        until = NEVER
        ranked: dict[int, list[tuple[tuple[bool, int], Match]]] = defaultdict(list)
        for deck in decks:
            history = self._history(deck.course.number)
            current, changes = history.in_force(time_us)
            until = min(until, changes)
            seen = history.nearest_with_text(deck.number, material.text, current) if material.text else None
            if version := seen or history.first_with_deck(deck.number, material, current):
                rank = (seen is None, abs(version.number - current.number))
                ranked[deck.course.number].append((rank, Match(deck, version, named)))
        best = {course: min(rank for rank, _ in found) for course, found in ranked.items()}
        return [one for course, found in ranked.items() for rank, one in found if rank == best[course]], until
