from collections import Counter
from dataclasses import fields
from itertools import pairwise

import pytest

from lector.scoring.calendar import Calendar
from lector.scoring.errors import UsageError
from lector.scoring.reading.events import CLOSE, DAY, MOVE, OPEN, SECOND, STAY
from lector.scoring.reading.rule import Rule, visits
from lector.scoring.simulation.semester import simulate
from lector.scoring.simulation.session import Behaviour

START = 1_711_753_200 * SECOND  # Clocks in Berlin go forward on the second day.
HOUR = 3600 * SECOND
CALENDAR = Calendar(
    "Europe/Berlin", lectures=tuple((START + h * HOUR, START + (h + 1) * HOUR) for h in (9, 57))
)
DECKS = [("a", 30), ("b", 8), ("single", 1), ("unreadable", 0)]


def reading(**options):
    return simulate(
        DECKS, **{"learners": 25, "seed": 1, "start_us": START, "days": 5, "calendar": CALENDAR} | options
    )


def test_a_seed_gives_the_same_reading_in_order_and_within_its_days():
    events = list(reading())
    assert events == list(reading()) != list(reading(seed=2))
    assert all(START <= a.time_us <= b.time_us < START + 5 * DAY for a, b in pairwise(events))
    assert len({event.id for event in events}) == len(events) > 1
    assert all(1 <= page <= dict(DECKS)[e.material.id] for e in events for page in {e.left, e.shown} - {None})


@pytest.mark.parametrize("pace", ["skim", "lecture"])
@pytest.mark.parametrize("seed", range(3))
def test_the_reading_rule_finds_the_truth(seed, pace):
    simulation, found = reading(seed=seed, pace=pace), Counter()
    for learner in simulation.learners:
        for visit in visits(list(simulation.events_of(learner)), Rule()):
            for day, in_class, time_us in CALENDAR.split(visit.start_us, visit.end_us):
                found[learner, visit.material.id, visit.page, day, in_class] += time_us
    assert found == dict(simulation.true_times())
    assert {key.in_class for key in dict(simulation.true_times())} == {True, False}


SIGNS = {
    "back_tracking": lambda a, b: (
        b.operation == MOVE and b.shown == b.left - 1 and b.time_us - a.time_us < HOUR / 3
    ),
    "jumps": lambda a, b: b.operation == MOVE and abs(b.shown - b.left) > 1,
    "markers": lambda a, b: b.operation == STAY,
    "idle_breaks": lambda a, b: b.operation != OPEN and b.time_us - a.time_us > HOUR / 3,
    "unclosed": lambda a, b: (
        b.operation == OPEN and a.operation != CLOSE and b.time_us - a.time_us > HOUR / 3
    ),
    "two_decks": lambda a, b: b.operation != OPEN and a.material != b.material,
    "midnight": lambda a, b: b.operation != OPEN and CALENDAR.day_of(a.time_us) != CALENDAR.day_of(b.time_us),
    "fractions": lambda a, b: b.time_us % SECOND != 0,
}


@pytest.mark.parametrize("switch", [field.name for field in fields(Behaviour)])
def test_each_behaviour_can_be_switched(switch):
    def shows(on):
        simulation = reading(behaviour=Behaviour(**dict.fromkeys(SIGNS, False) | {switch: on}))
        pairs = (pair for learner in simulation.learners for pair in pairwise(simulation.events_of(learner)))
        return any(SIGNS[switch](*pair) for pair in pairs)

    assert shows(True) and not shows(False)


def test_interest_lengthens_stays():
    by_page = Counter()
    for key, time_us in reading(
        pace="skim", interest=lambda _, deck, page: 10 if page == 3 else 1
    ).true_times():
        by_page[key.page] += time_us
    assert by_page[3] > 4 * max(by_page[2], by_page[4])


def test_there_must_be_something_to_read():
    with pytest.raises(UsageError, match="at least one page"):
        simulate([("unreadable", 0)], learners=1, seed=1, start_us=START, days=1)
