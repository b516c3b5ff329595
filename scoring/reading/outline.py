"""Keeps every slide that a deck has had in one unit, and each unit's number through revisions."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec

NO_UNIT = 0
"""The unit number of time on a page that is no slide: one past the deck's end, or of an unreadable deck."""


class Outline(msgspec.Struct, frozen=True):
    """One deck's units, with the store's numbers for units and slides."""

    runs: dict[int, tuple[int, ...]] = {}
    """The slides of each unit, all in page order."""
    removed: dict[int, int] = {}
    """The unit of each slide that only earlier revisions have."""

    def units_by_slide(self) -> dict[int, int]:
        return self.removed | {slide: unit for unit, slides in self.runs.items() for slide in slides}

    def pages(self) -> Iterator[tuple[int, int, int]]:
        """Yield each unit with its first and its last page."""
        last = 0
        for unit, slides in self.runs.items():
            yield unit, last + 1, (last := last + len(slides))

    def renumbered(self, slides: Mapping[int, int]) -> "Outline":
        """Return the outline for a deck that has these slides under other numbers."""
        runs = {unit: tuple(slides[n] for n in run if n in slides) for unit, run in self.runs.items()}
        removed = {slides[n]: unit for n, unit in self.removed.items() if n in slides}
        return Outline({unit: run for unit, run in runs.items() if run}, removed)


class NamedRun(NamedTuple):
    name: str
    slides: tuple[int, ...]


def match_units(old: Mapping[int, NamedRun], new: Sequence[NamedRun]) -> list[int | None]:
    """Return the number of the old unit that each new one continues, or None.

    Two units match if they share half of the shorter one's slides, or else if they have the same name.
    So after a split or a join, the number goes with the name or, failing that, with the most slides.
    """
    owners = {slide: unit for unit, run in old.items() for slide in run.slides}
    pairs = []
    for place, run in enumerate(new):
        shared = Counter(owners.get(slide) for slide in run.slides)
        for unit, before in old.items():
            overlaps = 2 * shared[unit] >= max(1, min(len(run.slides), len(before.slides)))
            if overlaps or before.name == run.name:
                pairs.append((not overlaps, before.name != run.name, -shared[unit], place, unit))
    matched: dict[int, int] = {}
    for *_, place, unit in sorted(pairs):
        if place not in matched and unit not in matched.values():
            matched[place] = unit
    return [matched.get(place) for place in range(len(new))]


def revised(before: Outline, runs: dict[int, tuple[int, ...]], others: Iterable[Sequence[int]]) -> Outline:
    """Return the outline with these runs, which also places the slides of `before` and of `others`.

    A removed slide stays in its unit. If that has been joined to another, it goes with the unit's
    remaining slides. A slide of one of the `others` revisions that was never placed joins its neighbour.
    """
    current = Outline(runs).units_by_slide()
    heirs = {}
    for unit, slides in before.runs.items():
        remaining = Counter(current[slide] for slide in slides if slide in current)
        if remaining and unit not in runs:
            heirs[unit] = remaining.most_common(1)[0][0]
    placed = {slide: heirs.get(unit, unit) for slide, unit in before.units_by_slide().items()} | current
    for revision in others:
        unit = next((placed[slide] for slide in revision if slide in placed), next(iter(runs), NO_UNIT))
        for slide in revision:
            unit = placed.setdefault(slide, unit)
    return Outline(runs, {slide: unit for slide, unit in placed.items() if slide not in current})
