"""Totals depend on the set of events and the history of materials, and on nothing else."""

from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from lector.adapters.parsed_records import Void
from lector.connector.pipeline.derive.stage import derive
from lector.connector.store.course_cache import CourseCache
from lector.scoring.calendar import Calendar
from lector.scoring.reading.events import (
    CLOSE,
    MOVE,
    OPEN,
    OTHER,
    READ,
    READ_AS_TURN,
    SECOND,
    STAY,
    TERMINATE,
    Event,
    Material,
)
from lector.scoring.reading.rule import visits
from tests.connector.site import HOME, Site, at, told

pytestmark = pytest.mark.slow

TERM = """
time_zone = "Asia/Tokyo"
[[lectures]]
start = "2024-04-09 08:55"
end = "2024-04-09 09:10"
"""
CALENDARS = {
    "a.md": Calendar("Asia/Tokyo", lectures=((at("2024-04-08T23:55"), at("2024-04-09T00:10")),)),
    "b.md": Calendar("UTC"),
}
MATERIALS = [Material("a.md"), Material("b.md", closes=False), Material("unknown.md")]
# Midnight in UTC, by which the store files events, and in Tokyo; then a day after a day without reading.
MOMENTS = [at("2024-04-09T00:00"), at("2024-04-09T15:00"), at("2024-04-10T00:00"), at("2024-04-12T00:00")]
RULES = [{}, {"idle_limit": 300, "min_visit": 90}, {"idle_limit": 300, "credit_idle": True}]


def furnish(site, rule):
    site.configure(reading=rule)
    site.deck("a.md", ["Recursion and closures", "", "Monads"])
    site.describe(TERM)
    site.deck("b.md", ["Sorting", "Hashing and sorting"], course="d")
    site.refresh()


def anything(random, prefix, count=70):
    """Events with ties, shared ids and pages past the end, and voids of some of them."""
    outcomes = []
    for number in range(count):
        learner = f"account {HOME} {prefix}{random.choice('xy')}"
        time_us = random.choice(MOMENTS) + random.randint(-12, 12) * 75 * SECOND
        operation = random.choice(
            [OPEN, STAY, MOVE, MOVE, MOVE, READ, READ, READ_AS_TURN, CLOSE, OTHER, TERMINATE]
        )
        left = None if operation in (OPEN, OTHER, TERMINATE) else random.choice([None, 1, 2, 3, 9])
        shown = None if operation in (CLOSE, OTHER, TERMINATE) else random.randint(1, 3)
        material = None if operation in (OTHER, TERMINATE) else random.choice(MATERIALS)
        duration_us = (
            random.choice([100, 400, 5000]) * SECOND + 1 if operation in (READ, READ_AS_TURN) else None
        )
        key = random.choice([None, random.randbytes(16), random.randbytes(16)])
        outcomes.append(Event(learner, time_us, operation, material, left, shown, duration_us, key))
        if key and number % 5 == 0:
            later = random.choice(MOMENTS[-1:]) + 3600 * SECOND + number
            outcomes.append(Event(learner, later, OPEN, MATERIALS[0], None, 1, None, key))
        if key and number % 7 == 0:
            outcomes.append(Void(key))
    return outcomes


def worked_out(outcomes, rule):
    """Slide times from the rule alone, with no store, days or batches."""
    voided = {outcome.target for outcome in outcomes if isinstance(outcome, Void)}
    events = sorted((one for one in outcomes if isinstance(one, Event)), key=lambda one: -one.time_us)
    by_learner, totals = defaultdict(list), Counter()
    # Reading and other activity are stored apart, so an id is a repeat only within its own kind.
    earliest = {(one.id or one, one.operation == OTHER): one for one in events if one.id not in voided}
    for event in earliest.values():
        by_learner[event.learner.split()[-1]].append(event)
    for learner, own in by_learner.items():
        for visit in visits(own, rule):
            if visit.page and (calendar := CALENDARS.get(visit.material.id)):
                for day, in_class, time_us in calendar.split(visit.start_us, visit.end_us):
                    totals[learner, visit.material.id, visit.page, day.isoformat(), in_class] += time_us
    return {key: time_us / SECOND for key, time_us in totals.items()}


def in_pieces(random, outcomes, pieces):
    jumbled = random.sample(outcomes, len(outcomes)) + random.sample(outcomes, len(outcomes) // 4)
    cuts = sorted(random.sample(range(len(jumbled)), pieces - 1))
    return [jumbled[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]


def by_day(times):
    totals = Counter()
    for key, seconds in times.items():
        totals[key[0], *key[-2:]] += round(seconds * SECOND)
    return totals


@pytest.mark.parametrize("rule", RULES)
def test_order_repeats_batches_and_restarts_change_nothing(site, tmp_path, rule):
    random = Random(1)
    outcomes = [one for case in range(25) for one in anything(random, f"{case}", random.choice([8, 20, 70]))]
    furnish(site, rule)
    for piece in in_pieces(random, outcomes, 14):
        site.runner.ingest(piece)
        if random.random() < 0.8:
            site.derive()
    site.derive()

    assert site.slide_times() == pytest.approx(worked_out(outcomes, site.settings.reading), abs=1e-7)
    assert by_day(site.topic_times()) == by_day(site.slide_times())
    assert "" in {key[1] for key in site.topic_times()}
    assert told(site.statements()) == (site.to_tell(), site.to_tell())
    with Site(tmp_path / "at-once", str(tmp_path / "at-once.db")) as other:
        furnish(other, rule)
        other.process(outcomes)
        assert other.topic_times() == site.topic_times()


@pytest.mark.parametrize("rule", [{}, {"credit_idle": True}])
def test_a_stay_over_midnight_counts_on_a_day_without_events(sqlite_site, rule):
    def stay(name, end, key):
        return Event(f"account {HOME} {name}", at(end), READ, MATERIALS[1], 1, 1, 300 * SECOND, key * 16)

    def days():
        return {(key[0], key[3][-2:]): seconds for key, seconds in site.slide_times().items()}

    furnish(site := sqlite_site, rule)
    site.process([stay(name, "2024-04-10T00:01", name.encode()) for name in "xyz"])
    assert days() == {(name, day): seconds for name in "xyz" for day, seconds in (("09", 240), ("10", 60))}
    site.process([Void(b"x" * 16), stay("y", "2024-04-01T12:00", b"y")])
    assert days() == {("y", "01"): 300, ("z", "09"): 240, ("z", "10"): 60}
    site.configure(reading=rule, learners={"home_page": HOME, "same_home_pages": {HOME: "https://b.example"}})
    site.process()
    assert days() == {("y", "01"): 300, ("z", "09"): 240, ("z", "10"): 60}


def test_workers_that_ingest_and_derive_at_once_lose_no_update(site):
    random = Random(2)
    outcomes = [one for case in range(4) for one in anything(random, f"{case}", 150)]
    furnish(site, {})

    def work(piece):
        site.runner.ingest(piece)
        list(derive(site.store, CourseCache(), site.settings.statements))
        site.derive()

    with ThreadPoolExecutor(4) as workers:
        list(workers.map(work, in_pieces(random, outcomes, 50)))
    site.derive()
    assert site.slide_times() == pytest.approx(worked_out(outcomes, site.settings.reading), abs=1e-7)
    assert told(site.statements()) == (site.to_tell(), site.to_tell())
