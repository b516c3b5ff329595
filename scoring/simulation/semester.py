"""Simulates a semester: when each learner starts a reading session, and which deck they open."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import pairwise
from operator import attrgetter
from random import Random
from typing import NamedTuple
from zoneinfo import ZoneInfo

from lector.scoring.calendar import Calendar, from_us, to_us
from lector.scoring.errors import UsageError
from lector.scoring.reading.events import DAY, SECOND, Event, Material
from lector.scoring.simulation.session import (
    MEDIAN_DWELL_SECONDS,
    Behaviour,
    Interest,
    Pace,
    ReadingSession,
    SimulatedDeck,
    TrueView,
)
from lector.scoring.simulation.students import traits_of

HOME_PAGE = "https://lms.example.org"
REST_US = 30 * 60 * SECOND
_ATTENDANCE = 0.85
_MOST_TURNS = 72


class TrueKey(NamedTuple):
    learner: str
    material: str
    page: int
    day: date
    in_class: bool | None


@dataclass(frozen=True, slots=True)
class Simulation:
    """Simulated reading. It yields the same events in time order, keeping one session per learner."""

    decks: tuple[SimulatedDeck, ...]
    learners: tuple[str, ...]
    seed: int
    start_us: int
    end_us: int
    calendar: Calendar
    pace: Pace
    sessions_per_day: float
    behaviour: Behaviour
    interest: Interest | None

    def __iter__(self) -> Iterator[Event]:
        return heapq.merge(*map(self.events_of, self.learners), key=attrgetter("time_us"))

    def events_of(self, learner: str) -> Iterator[Event]:
        return (event for session in self.sessions(learner) for event in session.events)

    def true_times(self) -> Iterator[tuple[TrueKey, int]]:
        """Yield the microseconds really spent, one learner after another."""
        for learner in self.learners:
            views = (view for session in self.sessions(learner) for view in session.views)
            yield from sorted(sum_views(learner, views, self.calendar).items())

    def sessions(self, learner: str) -> Iterator[ReadingSession]:
        # Runs that differ in decks or dates must not share statement ids.
        random = Random(f"{self.seed} {learner} {self.start_us} {self.decks[0].material}")
        dwell_seconds = MEDIAN_DWELL_SECONDS[self.pace] * random.lognormvariate(0, 0.3)
        free_us, plans = self.start_us, self._plans(random, traits_of(learner, self.seed).diligence)
        for start_us, deck in sorted(plans, key=lambda plan: plan[0]):
            start_us = -(-max(start_us, free_us) // SECOND) * SECOND
            session = ReadingSession(learner, random, self.behaviour, dwell_seconds, self.interest, start_us)
            others = [other for other in self.decks if other != deck]
            session.read(deck, others, turns=random.randint(2, min(3 * deck.pages, _MOST_TURNS)))
            if session.now_us < (self.end_us if self.behaviour.midnight else self._day_end_us(start_us)):
                free_us = session.now_us + REST_US
                yield session

    def _plans(self, random: Random, diligence: float) -> Iterator[tuple[int, SimulatedDeck]]:
        for number, (start_us, _) in enumerate(self.calendar.lectures):
            if self.start_us <= start_us < self.end_us and random.random() < _ATTENDANCE ** (1 / diligence):
                yield start_us + random.randint(-300, 600) * SECOND, self.decks[number % len(self.decks)]
        span_us = self.end_us - self.start_us
        for _ in range(max(1, round(self.sessions_per_day * span_us / DAY * diligence))):
            start_us = self.start_us + random.randrange(span_us)
            current = self.decks[(start_us - self.start_us) * len(self.decks) // span_us]
            if self.behaviour.midnight and random.random() < 0.1:
                start_us = self._day_end_us(start_us) - random.randint(10, 120) * SECOND
            yield start_us, current if random.random() < 0.6 else random.choice(self.decks)

    def _day_end_us(self, time_us: int) -> int:
        return min(next_midnight_us(time_us, ZoneInfo(self.calendar.time_zone)), self.end_us)


def simulate(
    decks: Sequence[tuple[str, int]],
    *,
    learners: int | Sequence[str],
    seed: int,
    start_us: int,
    days: float,
    calendar: Calendar = Calendar(),
    course: str = "",
    pace: Pace = "lecture",
    sessions_per_day: float = 0.6,
    behaviour: Behaviour = Behaviour(),
    interest: Interest | None = None,
) -> Simulation:
    """Simulate reading of `decks` (material id, pages) within `days` of `start_us`.

    `learners` are identifiers, or how many of `s001`, `s002`, … to make. A learner reads one thing at a time,
    so two simulations of the same days need different learners for their true times to be right.
    """
    readable = tuple(SimulatedDeck(Material(id, course), pages) for id, pages in decks if pages > 0)
    if not readable or days <= 0:
        raise UsageError("Simulated reading needs a deck with at least one page, and some days.")
    if isinstance(learners, int):
        learners = [f"account {HOME_PAGE} s{number:03}" for number in range(1, learners + 1)]
    end_us = start_us + round(days * DAY)
    return Simulation(
        readable,
        tuple(learners),
        seed,
        start_us,
        end_us,
        calendar,
        pace,
        sessions_per_day,
        behaviour,
        interest,
    )


def sum_views(learner: str, views: Iterable[TrueView], calendar: Calendar) -> Counter[TrueKey]:
    """Sum microseconds by slide, day and in-class flag."""
    zone, lectures = ZoneInfo(calendar.time_zone), calendar.lectures
    totals: Counter[TrueKey] = Counter()
    for material, page, start_us, end_us in views:
        borders = {next_midnight_us(start_us, zone), *(border for lecture in lectures for border in lecture)}
        cuts = [start_us, *sorted(border for border in borders if start_us < border < end_us), end_us]
        for since, until in pairwise(cuts):
            in_class = any(start <= since < end for start, end in lectures) if lectures else None
            totals[TrueKey(learner, material, page, _day(since, zone), in_class)] += until - since
    return totals


def next_midnight_us(time_us: int, zone: ZoneInfo) -> int:
    return to_us(datetime.combine(_day(time_us, zone) + timedelta(days=1), time(), zone))


def _day(time_us: int, zone: ZoneInfo) -> date:
    return from_us(time_us).astimezone(zone).date()
