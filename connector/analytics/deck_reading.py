"""Measures how a class read each slide of a deck: how long, how often, and where it skipped or stopped."""

from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np
from sqlalchemy import Connection

from lector.connector.analytics.annotations import stuck_students
from lector.connector.analytics.class_times import class_median, class_times
from lector.connector.analytics.scope import Scope
from lector.connector.store.deck_texts import load_text
from lector.connector.store.queries.matrix import StoredDeck
from lector.scoring.arrays import Bools, Floats, Ints
from lector.scoring.slides import Slide

GLANCE_S = 10
"""Who spends less on a slide has not read it."""
FLICK_S = 3
"""Who spends less on a slide, and goes on to a later one, has skipped it."""
_END = 0.9
"""The last slides are often references, so reaching this part of a deck is finishing it."""


class SlideReading(NamedTuple):
    """One slide's figures. All but `median_s`, which is that of those who saw it, count students."""

    deck: StoredDeck
    page: int
    slide: Slide
    median_s: float
    seen: int
    reached: int
    """They saw this slide or a later one."""
    passed: int
    """They saw a later slide."""
    skipped: int
    reread: int
    """They read it, and came to it more than once. Every opening starts on the first, so that has none."""
    gave_up: int
    """It is the furthest slide that they saw, and they have not finished the deck."""
    stuck: int

    @property
    def reread_share(self) -> float:
        return self.reread / max(self.seen, 1)


@dataclass(frozen=True, slots=True)
class DeckReading:
    deck: StoredDeck
    slides: tuple[SlideReading, ...]
    furthest: Ints
    """The furthest page that each student saw, or zero."""
    opened_by: Bools
    opened: int
    finished: int
    median_page: int
    """The median furthest page of those who opened it."""
    median_s: float
    elsewhere_s: float
    """The time on pages that the deck does not have now."""


def deck_reading(db: Connection, scope: Scope, deck: StoredDeck) -> DeckReading:
    key = (DeckReading, scope.own, scope.week, scope.group, deck.number, deck.label)
    return scope.figures.get(key, lambda: _deck_reading(db, scope, deck))


def furthest_pages(seconds: Floats) -> Ints:
    """Return the last page with time for each student of pages x students, or zero."""
    seen = seconds > 0
    return np.asarray((len(seen) - seen[::-1].argmax(axis=0)) * seen.any(axis=0))


def shown_pages(db: Connection, deck: StoredDeck, seen: set[tuple[int, int]]) -> set[int]:
    """Leave out hidden slides, which have no text and which nobody has seen. A deck of pictures keeps all."""
    texts = enumerate(load_text(db, deck.text).slides, 1)
    if not (written := {page for page, text in texts if text.title or text.body}):
        return set(deck.pages.values())
    return written | {page for slide, page in deck.pages.items() if (deck.number, slide) in seen}


def _deck_reading(db: Connection, scope: Scope, deck: StoredDeck) -> DeckReading:
    times, texts = class_times(db, scope), load_text(db, deck.text).slides
    keys = [(deck.number, slide) for slide in deck.version.slides]
    seconds, totals = times.slides.of(keys), times.decks.total([deck.number])
    seen, furthest, pages = (seconds > 0).sum(axis=1), furthest_pages(seconds), np.arange(1, len(keys) + 1)
    # A hidden slide has no text, and the reader never shows it.
    shown = (seen > 0) | np.array([bool(text.title or text.body) for text in texts])
    end = pages[shown][ceil(_END * shown.sum()) - 1] if shown.any() else 1
    stopped, passed = np.bincount(furthest, minlength=len(keys) + 1)[1:], furthest > pages[:, None]
    again = (times.visits.of(keys) > 1) & (seconds >= GLANCE_S)
    figures = (
        _median_above_zero(seconds),
        seen,
        passed.sum(axis=1) + stopped,
        passed.sum(axis=1),
        (passed & (seconds < FLICK_S)).sum(axis=1) * shown,
        again.sum(axis=1) * (pages > 1),
        stopped * (pages < end),
    )
    stuck = stuck_students(db, scope, deck)
    rows = enumerate(zip(texts, *(one.tolist() for one in figures), strict=True), 1)
    gone = [key for key in times.slides.rows if key[0] == deck.number and key[1] not in deck.pages]
    return DeckReading(
        deck,
        tuple(SlideReading._make((deck, page, *row, stuck.get(page, 0))) for page, row in rows),
        furthest,
        totals > 0,
        int((totals > 0).sum()),
        int((furthest >= end).sum()),
        int(_median_above_zero(furthest[None].astype(float))[0]),
        float(class_median(totals)),
        float(times.slides.total(gone).sum()),
    )


def _median_above_zero(values: Floats) -> Floats:
    """Return the median of each row's values above zero, or zero if it has none."""
    return np.array([np.median(some) if len(some := row[row > 0]) else 0.0 for row in values])
