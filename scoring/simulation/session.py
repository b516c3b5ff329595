"""One sitting of one simulated learner: what the reader logs, and what the learner really looked at."""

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
    """`read` fills `events` and `looks`, and moves `now_us` on."""

    learner: str
    random: Random
    behaviour: Behaviour
    median_dwell_seconds: float
    interest: Interest | None
    now_us: int
    events: list[Event] = field(default_factory=list)
    looks: list[TrueView] = field(default_factory=list)

    def read(
        self, book: SimulatedDeck, others: list[SimulatedDeck], turns: int, *, may_stay_open: bool = True
    ) -> None:
        page = 1 if self.random.random() < 0.6 else self.random.randint(1, book.pages)
        self._log(OPEN, book, None, page)
        for _ in range(turns):
            self._look(book, page)
            if (shown := self._next_page(book, page)) is None:
                break
            self._log(MOVE, book, page, shown)
            # After a jump, BookRoll would not tell on which page a second deck was opened.
            if abs(shown - page) == 1 and others and self._chance(self.behaviour.two_decks, 0.02):
                self._look(book, shown)
                self.read(self.random.choice(others), [], self.random.randint(0, 3), may_stay_open=False)
            elif self._chance(self.behaviour.idle_breaks, 0.01):
                self.now_us += self.random.randint(25 * 60, 60 * 60) * SECOND
                # Only the next action tells that the learner is back, so none of the break is reading.
                back = shown - 1 if shown > page else shown + 1
                self._log(MOVE, book, shown, back)
                shown = back
            page = shown
        else:
            if may_stay_open and self._chance(self.behaviour.unclosed, 0.2):
                return
            self._look(book, page)
        self._log(CLOSE, book, page, None)

    def _next_page(self, book: SimulatedDeck, page: int) -> int | None:
        if book.pages > 1 and self._chance(self.behaviour.jumps, 0.05):
            return (page + self.random.randrange(book.pages - 1)) % book.pages + 1
        if page > 1 and self._chance(self.behaviour.back_tracking, 0.15):
            return page - 1
        return page + 1 if page < book.pages else None

    def _look(self, book: SimulatedDeck, page: int) -> None:
        self._dwell(book, page)
        if self._chance(self.behaviour.markers, 0.06):
            self._log(STAY, book, page, page)
            self._dwell(book, page)

    def _dwell(self, book: SimulatedDeck, page: int) -> None:
        seconds = self.random.lognormvariate(math.log(self.median_dwell_seconds), _DWELL_SPREAD)
        if self.interest:
            seconds *= self.interest(self.learner, book.material.id, page)
        seconds = min(max(seconds, 1), _LONGEST_DWELL_SECONDS)
        # Milliseconds are all that most LRSs keep.
        dwell_us = round(seconds * 1000) * 1000 if self.behaviour.fractions else round(seconds) * SECOND
        self.looks.append(TrueView(book.material.id, page, self.now_us, self.now_us + dwell_us))
        self.now_us += dwell_us

    def _log(self, operation: int, book: SimulatedDeck, left: int | None, shown: int | None) -> None:
        id = bytearray(self.random.randbytes(16))
        id[6], id[8] = id[6] & 0x0F | 0x40, id[8] & 0x3F | 0x80  # An LRS takes only well-formed UUIDs.
        self.events.append(
            Event(self.learner, self.now_us, operation, book.material, left, shown, None, bytes(id))
        )

    def _chance(self, habit: bool, probability: float) -> bool:
        return habit and self.random.random() < probability
