"""Simulated reading of a real course, written as a reader would send it."""

import csv
import gzip
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import chain
from pathlib import Path
from urllib.parse import quote, unquote
from zoneinfo import ZoneInfo

from lector.adapters.bookroll.event_log import write_log
from lector.adapters.csv.cells import cell
from lector.adapters.materials.base import ListedCourse
from lector.adapters.xapi.agents import display
from lector.adapters.xapi.simulated import encode
from lector.adapters.xapi.simulated_quiz import encode_attempt
from lector.scoring.calendar import Calendar, to_us
from lector.scoring.errors import UsageError
from lector.scoring.progress import Progress
from lector.scoring.reading.events import DAY, SECOND, Event
from lector.scoring.simulation.quizzes import SimulatedQuiz, attempts
from lector.scoring.simulation.semester import Simulation, simulate
from lector.scoring.simulation.session import Behaviour, Pace
from lector.scoring.slides import Deck

_MATERIALS = "https://reader.example.org/materials/"
_TRUTH_COLUMNS = ("course", "learner", "material", "page", "day", "in_class", "seconds")


def past_span(calendar: Calendar, first: date | None, days: int, now_us: int) -> tuple[int, int]:
    """Return a span of whole past days. Without `first`, they are the course's first days or its latest."""
    zone = ZoneInfo(calendar.time_zone)
    today = calendar.day_of(now_us)
    if first and not date(1971, 1, 1) <= first < today:
        raise UsageError(f"--start must be a day from 1971 to {today - timedelta(1)}.")
    end = (
        today
        if first or not calendar.last_day
        else min(today - timedelta(1), calendar.last_day) + timedelta(1)
    )
    if not first:
        begun = calendar.first_day if calendar.first_day and calendar.first_day < end else None
        first = begun or end - timedelta(days)
    end = min(end, first + timedelta(days))
    return to_us(datetime.combine(first, time(), zone)), to_us(datetime.combine(end, time(), zone))


def material_id(deck: str) -> str:
    """Return a material id that ends in the deck's file name, by which it is matched."""
    return _MATERIALS + quote(deck)


def simulate_course(
    course: ListedCourse,
    decks: Sequence[Deck],
    span: tuple[int, int],
    *,
    learners: int,
    seed: int,
    pace: Pace,
    dialect: str,
) -> Simulation:
    return simulate(
        [(material_id(deck.name), len(deck.slides)) for deck in decks],
        learners=learners,
        seed=seed,
        start_us=span[0],
        days=(span[1] - span[0]) / DAY,
        calendar=course.calendar,
        course=course.id,
        pace=pace,
        # H5P does not report when a learner comes back from a second deck.
        behaviour=Behaviour(two_decks=dialect != "h5p"),
    )


@dataclass(slots=True)
class EventsWithProgress:
    """A simulation's events, counted and reported hour by hour as they are taken."""

    reading: Simulation
    progress: Progress
    count: int = 0

    def __iter__(self) -> Iterator[Event]:
        start_us, hour_us = self.reading.start_us, 3600 * SECOND
        hours = (self.reading.end_us - start_us) // hour_us
        for event in self.reading:
            if self.count % 1000 == 0:
                self.progress("Hours of reading", (event.time_us - start_us) // hour_us, hours)
            self.count += 1
            yield event


def quiz_statements(
    reading: Simulation, quizzes: Mapping[str, SimulatedQuiz]
) -> Iterator[tuple[bytes, bytes]]:
    """Yield (learner, statement) for the attempts at these quizzes, which are given by the deck's name."""
    course = reading.decks[0].material.course
    for attempt in attempts(reading, {material_id(name): quiz for name, quiz in quizzes.items()}):
        yield from ((attempt.learner.encode(), statement) for statement in encode_attempt(attempt, course))


def write_reading(
    events: Iterable[Event],
    path: Path,
    dialect: str,
    time_zone: str,
    more: Iterable[tuple[bytes, bytes]] = (),
) -> None:
    """Write the events and then, unless the file is a table, the statements in `more`."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "wt", encoding="utf-8", newline="") as file:
        if dialect == "bookroll-csv":
            write_log(events, file, time_zone)
        else:
            file.writelines(f"{line.decode()}\n" for _, line in chain(keyed(events, dialect), more))


def keyed(events: Iterable[Event], dialect: str) -> Iterator[tuple[bytes, bytes]]:
    return ((event.learner.encode(), encode(event, dialect)) for event in events)


def write_grades(grades: Mapping[str, str], path: Path) -> None:
    rows = (f"{display(learner)},{grade}\n" for learner, grade in grades.items())
    path.write_text("userid,grade\n" + "".join(rows), encoding="utf-8")


def write_truth(reading: Simulation, course: ListedCourse, path: Path, progress: Progress) -> None:
    """Write the true times in the columns of `lector export slide-times`."""
    numbers = {learner: number for number, learner in enumerate(reading.learners, 1)}
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(_TRUTH_COLUMNS)
        for (learner, material, *when), time_us in reading.true_times():
            name = unquote(material.removeprefix(_MATERIALS))
            writer.writerow(map(cell, (course.id, display(learner), name, *when, time_us / SECOND)))
            if numbers.get(learner):
                progress("True times", numbers.pop(learner), len(reading.learners))
