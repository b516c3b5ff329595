"""The same simulated reading gives the same slide times however it is written."""

import json
from collections import Counter, defaultdict

import pytest

from lector.adapters.bookroll.event_log import write_log
from lector.adapters.event_files import read_events
from lector.adapters.xapi import agents
from lector.adapters.xapi.parser import StatementParser
from lector.adapters.xapi.settings import ReaderSettings
from lector.adapters.xapi.simulated import WRITERS, statement_of
from lector.scoring.calendar import Calendar
from lector.scoring.reading.events import DAY, SECOND
from lector.scoring.reading.rule import Rule, visits
from lector.scoring.simulation.semester import simulate
from lector.scoring.simulation.session import Behaviour
from tests.adapters.xapi.statements import ENVELOPES, TIME
from tests.services import openla

HOME = "https://lms.example.org"
DECKS = [(f"{HOME}/mod/book/view.php?id={number}", pages) for number, pages in ((1, 20), (2, 9))]
CALENDAR = Calendar("Asia/Tokyo", lectures=((TIME + DAY, TIME + DAY + 600 * SECOND),))
READER = StatementParser(ReaderSettings())


def reading(decks=DECKS, learners=12, **habits):
    return simulate(
        decks,
        learners=learners,
        seed=3,
        start_us=TIME,
        days=4,
        calendar=CALENDAR,
        course=f"{HOME}/c",
        behaviour=Behaviour(**habits),
    )


def slide_times(path):
    by_learner, found = defaultdict(list), Counter()
    for event in read_events(path, READER, now_us=TIME + 9 * DAY, time_zone="Asia/Tokyo", home_page=HOME):
        by_learner[event.learner].append(event)
    for learner, events in by_learner.items():
        for visit in visits(events, Rule()):
            for day, in_class, time_us in CALENDAR.split(visit.start_us, visit.end_us):
                found[learner, visit.material.id, visit.page, day, in_class] += time_us
    return found


def logged(simulation, path):
    with path.open("w", encoding="utf-8") as file:
        write_log(simulation, file, "Asia/Tokyo")
    return path


@pytest.mark.parametrize("envelope", ENVELOPES)
@pytest.mark.parametrize("dialect", WRITERS)
def test_each_dialect_in_each_envelope(tmp_path, dialect, envelope):
    # Where a move tells only the page shown, nothing says that a learner is back from a second deck.
    simulation = reading(
        DECKS if dialect == "moodle-book" else [(f"{HOME}/a", 20), (f"{HOME}/b", 9)],
        two_decks=dialect in ("ebook", "bookroll"),
    )
    records = [json.dumps(ENVELOPES[envelope](statement_of(event, dialect))) for event in simulation]
    (tmp_path / "a.jsonl").write_text("\n".join(records))
    assert slide_times(tmp_path / "a.jsonl") == dict(simulation.true_times())
    assert READER.dialects_of(records[0].encode()) == [dialect]


def test_bookroll_csv(tmp_path):
    assert slide_times(logged(reading(), tmp_path / "a.csv")) == dict(reading().true_times())


@pytest.mark.server
def test_slide_times_equal_openlas(tmp_path):
    simulation = reading(learners=40, idle_breaks=False, unclosed=False, two_decks=False, fractions=False)
    log, ours = logged(simulation, tmp_path / "a.csv"), Counter()
    for (learner, material, page, _, _), time_us in slide_times(log).items():
        ours[agents.display(learner), material, page] += time_us // SECOND
    assert len(ours) > 500
    assert ours == openla.page_wise(log)[0]


@pytest.mark.parametrize("dialect", ["ebook", "bookroll", "moodle-book", "h5p"])
def test_simulated_statements_are_valid_xapi(validate, dialect):
    statements = [statement_of(event, dialect) for event in reading(learners=2)]
    assert statements and validate(statements) == []
