"""Gives each deck of a course a name that no other has, for the `material` of exports and the API."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple


class NamedDeck(NamedTuple):
    number: int
    name: str
    section: str
    title: str
    deleted: bool


def material_names(decks: Sequence[NamedDeck]) -> dict[int, str]:
    """Return each deck's file name, followed in brackets by what tells it from others of that name.

    A deleted deck never changes the name of one that is still there.
    """
    live = {deck.name for deck in decks if not deck.deleted}
    namesakes: dict[tuple[str, bool], list[NamedDeck]] = defaultdict(list)
    for deck in sorted(decks):
        namesakes[deck.name, deck.deleted and deck.name in live].append(deck)
    unique: dict[int, str] = {}
    taken = {deck.name for deck in decks}
    for (name, replaced), same in namesakes.items():
        for deck, detail in zip(same, _details(same), strict=True):
            notes = ", ".join(filter(None, (detail, "deleted" * replaced)))
            given = f"{name} ({notes})" if notes else name
            while notes and given in taken:
                given += f" ({deck.number})"
            unique[deck.number] = given
            taken.add(given)
    return unique


def _details(same: Sequence[NamedDeck]) -> list[str]:
    """Return the first kind of detail in which all these decks differ. At worst it is their age."""
    numbers = [str(place) for place in range(1, len(same) + 1)]
    return next((one for one in _kinds(same) if len(set(one)) == len(same)), numbers)


def _kinds(same: Sequence[NamedDeck]) -> Iterator[list[str]]:
    yield [""] * len(same)
    for kind in (
        [deck.section for deck in same],
        [deck.title for deck in same],
        [": ".join(filter(None, (deck.section, deck.title))) for deck in same],
    ):
        if all(kind):
            yield kind
