"""Finds the slides that have all the words of a query, whatever their case and width."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from sqlalchemy import Connection

from lector.connector.pipeline.slides.pages import public_slides
from lector.connector.store.database import Store
from lector.connector.store.deck_files import DeckRevision, newest_revision
from lector.connector.store.queries.matrix import StoredDeck

LONGEST_QUERY, MOST_HITS = 200, 50
_BEFORE, _SNIPPET = 50, 160


@dataclass(frozen=True, slots=True)
class Hit:
    """A slide that was found. Its snippet is `before`, `match` and `after`, all plain text."""

    deck: StoredDeck
    page: int
    title: str
    before: str
    match: str
    after: str


@dataclass(frozen=True, slots=True)
class _Searched:
    title: str
    body: str
    folded_title: str
    folded_body: str


def search(store: Store, db: Connection, decks: Iterable[StoredDeck], query: str) -> tuple[list[Hit], int]:
    """Return the first hits and the number of all. Slides with the words in their title come first."""
    if not (words := list(dict.fromkeys(_plain(query).casefold().split()))):
        return [], 0
    found = [
        (deck, page, slide)
        for deck in decks
        for page, slide in enumerate(_searched(store, newest_revision(db, deck)), 1)
        if all(word in slide.folded_title or word in slide.folded_body for word in words)
    ]
    found.sort(key=lambda hit: -sum(word in hit[2].folded_title for word in words))
    hits = [Hit(deck, page, slide.title, *_snippet(slide, words)) for deck, page, slide in found[:MOST_HITS]]
    return hits, len(found)


@lru_cache(maxsize=256)
def _searched(store: Store, revision: DeckRevision) -> tuple[_Searched, ...]:
    texts = ((slide.title, _plain(slide.body)) for slide in public_slides(store, revision))
    return tuple(_Searched(title, body, _plain(title).casefold(), body.casefold()) for title, body in texts)


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())


def _snippet(slide: _Searched, words: list[str]) -> tuple[str, str, str]:
    body, folded = slide.body, slide.folded_body
    at, length = min(((folded.index(word), len(word)) for word in words if word in folded), default=(0, 0))
    # Folding makes some letters two, so the places are counted back in the text as it is shown.
    places = [index for index, letter in enumerate(body) for _ in letter.casefold()]
    start, end = (places[at], places[at + length - 1] + 1) if length else (0, 0)
    first = max(start - _BEFORE, 0)
    last = max(first + _SNIPPET, end)
    return "…" * (first > 0) + body[first:start], body[start:end], body[end:last] + "…" * (last < len(body))
