"""Simulates one reading session: what the reader logs, and what the learner really viewed."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from random import Random
from typing import Literal, NamedTuple

from lector.scoring.reading.events import CLOSE, MOVE, OPEN, SECOND, STAY, Event, Material

Pace = Literal["skim", "lecture"]
MEDIAN_DWELL_SECONDS: dict[Pace, float] = {"skim": 6, "lecture": 60}

Interest = Callable[[str, str, int], float]
"""Given learner, material id and page: the factor by which the learner stays longer than usual."""


@dataclass(frozen=True, slots=True)
class Behaviour:
    """What learners do beyond opening a deck, paging forward and closing it."""

    back_tracking: bool = True
    jumps: bool = True
    skims: bool = True
    """Now and then, flick through several pages at a second or two each."""
    markers: bool = True
    idle_breaks: bool = True
    """Walk away for 25 to 60 minutes on reaching a page, then turn one back and read on."""
    unclosed: bool = True
    """Walk away for good on reaching a page."""
    two_decks: bool = True
    """Look something up in a second deck while the first stays open."""
    midnight: bool = True
    fractions: bool = True
    """Without it, every time is a whole second."""


_DWELL_SPREAD = 0.8
_LONGEST_DWELL_SECONDS = 900
# These three make the counts of real BookRoll classes, in the LBLS160 data set.
_LEFT_OPEN = 0.395
_TURNS_BACK, _TURNS_BACK_AGAIN = 0.2, 0.55


class SimulatedDeck(NamedTuple):
    material: Material
    pages: int


class TrueView(NamedTuple):
    material: str
    page: int
    start_us: int
    end_us: int


@dataclass(slots=True)
class ReadingSession:
    """One learner's reading session. `read` fills `events` and `views`, and advances `now_us`."""

    learner: str
    random: Random
    behaviour: Behaviour
    median_dwell_seconds: float
    interest: Interest | None
    now_us: int
    events: list[Event] = field(default_factory=list)
    views: list[TrueView] = field(default_factory=list)
    _pages_to_skim: int = 0
    _turned_back: bool = False

    def read(
        self, deck: SimulatedDeck, others: list[SimulatedDeck], turns: int, *, may_stay_open: bool = True
    ) -> None:
        page = 1 if self.random.random() < 0.6 else self.random.randint(1, deck.pages)
        self._log(OPEN, deck, None, page)
        stays_open = may_stay_open and self._chance(self.behaviour.unclosed, _LEFT_OPEN)
        for turn in range(turns):
            if stays_open and turn and page == deck.pages:
                return
            self._view(deck, page)
            if (shown := self._next_page(deck, page)) is None:
                break
            self._log(MOVE, deck, page, shown)
            # After a jump, BookRoll would not report on which page a second deck was opened.
            if abs(shown - page) == 1 and others and self._chance(self.behaviour.two_decks, 0.01):
                self._view(deck, shown)
                self.read(self.random.choice(others), [], self.random.randint(0, 3), may_stay_open=False)
            elif self._chance(self.behaviour.idle_breaks, 0.01):
                self.now_us += self.random.randint(25 * 60, 60 * 60) * SECOND
                # Only the next action shows that the learner is back, so none of the break is reading.
                back = shown - 1 if shown > page else shown + 1
                self._log(MOVE, deck, shown, back)
                shown = back
            page = shown
        else:
            if stays_open:
                return
            self._view(deck, page)
        self._log(CLOSE, deck, page, None)

    def _next_page(self, deck: SimulatedDeck, page: int) -> int | None:
        if deck.pages > 1 and self._chance(self.behaviour.jumps, 0.03):
            return (page + self.random.randrange(deck.pages - 1)) % deck.pages + 1
        likelihood = _TURNS_BACK_AGAIN if self._turned_back else _TURNS_BACK
        self._turned_back = page > 1 and self._chance(self.behaviour.back_tracking, likelihood)
        if self._turned_back:
            return page - 1
        return page + 1 if page < deck.pages else None

    def _view(self, deck: SimulatedDeck, page: int) -> None:
        if not self._pages_to_skim and self._chance(self.behaviour.skims, 0.1):
            self._pages_to_skim = self.random.randint(2, 8)
        if self._pages_to_skim:
            self._pages_to_skim -= 1
            self._stay(deck, page, self.random.uniform(1, 2.5))
            return
        self._dwell(deck, page)
        if self._chance(self.behaviour.markers, 0.06):
            self._log(STAY, deck, page, page)
            self._dwell(deck, page)

    def _dwell(self, deck: SimulatedDeck, page: int) -> None:
        seconds = self.random.lognormvariate(math.log(self.median_dwell_seconds), _DWELL_SPREAD)
        if self.interest:
            seconds *= self.interest(self.learner, deck.material.id, page)
        self._stay(deck, page, min(max(seconds, 1), _LONGEST_DWELL_SECONDS))

    def _stay(self, deck: SimulatedDeck, page: int, seconds: float) -> None:
        # Milliseconds are all that most LRSs keep.
        dwell_us = round(seconds * 1000) * 1000 if self.behaviour.fractions else round(seconds) * SECOND
        self.views.append(TrueView(deck.material.id, page, self.now_us, self.now_us + dwell_us))
        self.now_us += dwell_us

    def _log(self, operation: int, deck: SimulatedDeck, left: int | None, shown: int | None) -> None:
        id = bytearray(self.random.randbytes(16))
        id[6], id[8] = id[6] & 0x0F | 0x40, id[8] & 0x3F | 0x80  # An LRS takes only well-formed UUIDs.
        self.events.append(
            Event(self.learner, self.now_us, operation, deck.material, left, shown, None, bytes(id))
        )

    def _chance(self, enabled: bool, probability: float) -> bool:
        return enabled and self.random.random() < probability
