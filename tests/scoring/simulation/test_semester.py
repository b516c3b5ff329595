from collections import Counter
from dataclasses import fields
from itertools import pairwise

import numpy as np
import pytest

from lector.scoring.calendar import Calendar
from lector.scoring.errors import UsageError
from lector.scoring.reading.events import CLOSE, DAY, MOVE, OPEN, SECOND, STAY
from lector.scoring.reading.rule import Rule, visits
from lector.scoring.simulation.quizzes import SimulatedQuestion, SimulatedQuiz, attempts
from lector.scoring.simulation.semester import simulate
from lector.scoring.simulation.session import Behaviour
from lector.scoring.simulation.students import grades_of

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
    "skims": lambda a, b: b.operation == MOVE and b.time_us - a.time_us < 1.5 * SECOND,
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


def test_a_class_has_the_counts_of_real_ones_and_those_who_fail_read_less():
    decks = [(str(number), pages) for number, pages in enumerate((45, 35, 18, 50, 22, 50, 47, 14, 29))]
    simulation = simulate(decks, learners=160, seed=1, start_us=START, days=28)
    events = {learner: list(simulation.events_of(learner)) for learner in simulation.learners}
    kinds = Counter(
        ("turn", e.shown - e.left) if e.operation == MOVE else e.operation
        for own in events.values()
        for e in own
    )
    low, high = np.percentile(list(map(len, events.values())), [10, 90])
    assert 1 - kinds[CLOSE] / kinds[OPEN] == pytest.approx(0.31, abs=0.02)
    assert kinds["turn", -1] / kinds.total() == pytest.approx(0.25, abs=0.02)
    assert (kinds["turn", -1] + kinds["turn", 1]) / kinds[OPEN] == pytest.approx(21, abs=1.5)
    assert high / low == pytest.approx(3.8, abs=0.5)

    grades = grades_of(simulation.learners, 1)
    means = [np.mean([len(events[who]) for who in events if grades[who] == grade]) for grade in "FCBA"]
    assert means == sorted(means) and means[0] < 0.7 * np.mean(means)


def test_those_who_read_a_question_s_slide_answer_it_better():
    simulation = reading(learners=150, days=3)
    quiz = SimulatedQuiz("Quiz", [SimulatedQuestion("", f"On {page}?", page) for page in range(5, 30, 3)])
    marks = {True: [], False: []}
    for attempt in attempts(simulation, {"a": quiz}):
        views = [view for session in simulation.sessions(attempt.learner) for view in session.views]
        assert START < attempt.time_us < START + 3 * DAY
        assert not any(view.start_us <= attempt.time_us < view.end_us + HOUR / 3 for view in views)
        seen = {view.page for view in views if view.material == "a" and view.end_us < attempt.time_us}
        for question, right in zip(quiz.questions, attempt.right, strict=True):
            marks[question.page in seen].append(right)
    assert np.mean(marks[True]) > np.mean(marks[False]) + 0.2


def test_there_must_be_something_to_read():
    with pytest.raises(UsageError, match="at least one page"):
        simulate([("unreadable", 0)], learners=1, seed=1, start_us=START, days=1)
