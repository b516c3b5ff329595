import re
from collections import Counter
from itertools import pairwise, permutations
from random import Random

import pytest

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
from lector.scoring.reading.ordering import _breaks, in_order
from lector.scoring.reading.rule import Rule, visits, visits_under

BOOK = Material("book", closes=False)


def events(text):
    """`b:NEXT 2@30` is a turn in material b that leaves page 2 at second 30.

    `READ 1-2/20@30` reports a stay of 20 seconds on pages 1 to 2, and `END@30` is the end of the reader.
    """
    found = []
    for item in text.split(", "):
        name, _, rest = item.rpartition(":")
        verb, *numbers, second = re.split("[ @/-]", rest)
        time_us = round(float(second) * SECOND)
        if verb in ("READ", "END"):
            first, last, duration = map(int, numbers or (0, 0, 0))
            read = Event("", time_us, READ, Material(name), first, last, duration * SECOND)
            found.append(read if numbers else Event("", time_us, TERMINATE))
            continue
        page = int(*numbers)
        operation, left, shown = {
            "OPEN": (OPEN, None, page),
            "NEXT": (MOVE, page, page + 1),
            "PREV": (MOVE, page, page - 1),
            "MARK": (STAY, page, page),
            "SHOW": (MOVE, None, page),
            "CLOSE": (CLOSE, page, None),
        }[verb]
        found.append(Event("", time_us, operation, Material(name), left, shown))
    return found


def seconds(found):
    totals = Counter()
    for visit in found:
        totals[f"{visit.material.id}{visit.page}"] += (visit.end_us - visit.start_us) / SECOND
    return totals


@pytest.mark.parametrize(
    ("logged", "expected"),
    [
        ("OPEN 1@0, NEXT 1@10, NEXT 2@30, CLOSE 3@60", {"1": 10, "2": 20, "3": 30}),
        ("OPEN 1@0, NEXT 1@10, OPEN 7@610, CLOSE 7@620", {"1": 10, "7": 10}),
        ("OPEN 1@0, CLOSE 1@86410", {}),
        ("OPEN 1@0, NEXT 2@10, NEXT 1@10, CLOSE 3@15", {"1": 10, "3": 5}),
        ("a:OPEN 1@0, b:OPEN 1@20, b:CLOSE 1@50, a:CLOSE 1@100", {"a1": 70, "b1": 30}),
        ("OPEN 1@0, CLOSE 1@1200", {"1": 1200}),
        ("OPEN 1@0, CLOSE 1@1200.001", {}),
        ("OPEN 1@0, NEXT 1@0.25, NEXT 2@1", {"1": 0.25, "2": 0.75}),
        ("OPEN 1@0, CLOSE 1@5, NEXT 1@50, CLOSE 2@60", {"1": 5, "2": 10}),
        ("OPEN 1@0, NEXT 4@10, CLOSE 5@15", {"4": 10, "5": 5}),
        ("SHOW 1@0, SHOW 2@10, SHOW 3@30", {"1": 10, "2": 20}),
        ("a:OPEN 1@0, a:CLOSE 1@10, b:OPEN 1@30, b:CLOSE 1@35", {"a1": 10, "b1": 5}),
        ("OPEN 1@0, CLOSE 1@10, OPEN 4@10, CLOSE 4@30", {"1": 10, "4": 20}),
        ("OPEN 2@0, NEXT 2@10, PREV 3@10, CLOSE 2@30", {"2": 30}),
        ("READ 1-1/60@60", {"1": 60}),
        ("READ 1-3/60@60, READ 5-4/10@100", {"1": 20, "2": 20, "3": 20, "4": 5, "5": 5}),
        ("READ 1-2/7200@7200", {"1": 600, "2": 600}),
        (
            "OPEN 1@0, READ 1-2/60@60, SHOW 3@60, READ 3-4/30@90, CLOSE 4@90",
            {"1": 30, "2": 30, "3": 15, "4": 15},
        ),
        ("OPEN 1@0, SHOW 2@60, READ 1-1/61@61, CLOSE 2@90", {"1": 61, "2": 29}),
        ("SHOW 1@0, READ 7-7/20@50, SHOW 2@100", {"1": 80, "7": 20}),
        ("SHOW 1@0, READ 1-1/0@50, SHOW 2@100", {"1": 100}),
        ("READ 1-1/60@60, READ 2-2/60@60", {"1": 30, "2": 30}),
        ("READ 1-1/60@60, READ 2-2/100@70", {"1": 60, "2": 40}),
        ("READ 1-2/100@100, b:READ 1-1/20@50", {"1": 40, "2": 40, "b1": 20}),
        ("OPEN 1@0, NEXT 1@10, END@40", {"1": 10, "2": 30}),
        ("OPEN 1@0, END@40, END@50, b:NEXT 1@90", {"1": 40}),
        ("OPEN 1@0, CLOSE 1@30, END@40, b:NEXT 1@90", {"1": 30}),
        ("OPEN 1@0, NEXT 1@10, END@10, b:OPEN 1@90", {"1": 10}),
        ("OPEN 1@0, END@10, OPEN 4@10, CLOSE 4@30", {"1": 10, "4": 20}),
        ("OPEN 1@0, END@1201", {}),
    ],
)
def test_gaps_go_to_pages_in_any_order_and_with_repeats(logged, expected):
    for order in permutations(events(logged)):
        assert seconds(visits([*order, order[0]], Rule())) == expected


def test_a_long_gap_can_be_credited_with_the_limit():
    rule = Rule(idle_limit=60, credit_idle=True)
    assert seconds(visits(events("OPEN 1@0, NEXT 1@500, CLOSE 2@510"), rule)) == {"1": 60, "2": 10}


def test_the_shortest_visit_is_judged_on_the_unbroken_stay():
    logged = events("OPEN 1@0, MARK 1@2, NEXT 1@4, NEXT 2@6, PREV 3@9, CLOSE 2@11")
    assert seconds(visits(logged, Rule(min_visit=3))) == {"1": 4, "3": 3}


@pytest.mark.parametrize(("duration", "expected"), [(8, 8), (90, 30), (0, 0)])
def test_a_read_that_an_earlier_release_stored_counts_as_it_did(duration, expected):
    read = Event("", 30 * SECOND, READ_AS_TURN, Material(""), 1, 2, duration * SECOND)
    assert seconds(visits([*events("OPEN 1@0"), read], Rule()))["1"] == expected


@pytest.mark.parametrize(
    ("material", "elsewhere", "expected"), [(BOOK, None, 20), (BOOK, BOOK, 50), (Material("book"), None, 50)]
)
def test_other_activity_ends_a_page_only_where_nothing_closes(material, elsewhere, expected):
    logged = [
        Event("", 0, MOVE, material, None, 1),
        Event("", 20 * SECOND, OTHER, elsewhere),
        Event("", 50 * SECOND, MOVE, material, None, 2),
    ]
    assert seconds(visits(logged, Rule())) == {"book1": expected}


def test_a_reported_stay_elsewhere_ends_a_page_where_nothing_closes():
    logged = [Event("", 0, MOVE, BOOK, None, 1), *events("READ 1-1/60@100, OPEN 1@500")]
    assert seconds(visits(logged, Rule())) == {"book1": 40, "1": 60}


def test_a_reported_stay_is_one_visit_with_the_gap_around_it():
    logged = events("OPEN 1@0, READ 1-1/4@6, NEXT 1@8, READ 2-2/2@10")
    assert seconds(visits(logged, Rule(min_visit=5))) == {"1": 8}
    assert seconds(visits_under(events("READ 1-1/60@60"), [(0, Rule()), (SECOND, Rule())])) == {"1": 60}


def test_each_rule_counts_for_its_own_period():
    logged = events("OPEN 1@0, NEXT 1@100, NEXT 2@200, CLOSE 3@230")
    rules = [(50, Rule()), (100 * SECOND, Rule(idle_limit=60))]
    assert seconds(visits_under(logged, rules)) == {"1": 100, "3": 30}


def random_events(random, count, span_s):
    verbs = ["OPEN", "NEXT", "PREV", "MARK", "SHOW", "CLOSE"]
    items = {
        f"{random.choice('aab')}:{random.choice(verbs)} {random.randint(2, 4)}@{random.randrange(span_s)}"
        for _ in range(count)
    }
    return events(", ".join(sorted(items)))


def test_ties_break_the_chain_no_more_than_any_other_order():
    def breaks(order):
        return sum(_breaks(a, b) for a, b in pairwise(order))

    for seed in range(150):
        logged = random_events(Random(seed), 6, 3)
        timely = (o for o in permutations(logged) if all(a.time_us <= b.time_us for a, b in pairwise(o)))
        assert breaks(in_order(logged, 60 * SECOND)) == min(map(breaks, timely)), seed


def test_visits_never_overlap_and_do_not_depend_on_arrival():
    for seed in range(200):
        random = Random(seed)
        logged, rule = random_events(random, 40, 60), Rule(idle_limit=5, credit_idle=seed % 2 == 0)
        found = visits(logged, rule)
        assert found and all(a.end_us <= b.start_us for a, b in pairwise(found))
        assert visits(random.sample(logged, len(logged)) + logged[:9], rule) == found


def test_reported_stays_take_exactly_their_seconds_whatever_the_arrival():
    def covered(found):
        return {s: one for one in found for s in range(one.start_us // SECOND, -(-one.end_us // SECOND))}

    for seed in range(200):
        random, rule = Random(seed), Rule(idle_limit=9, credit_idle=seed % 2 == 0)
        gaps = random_events(random, 25, 90) + events(f"END@{random.randrange(90)}")
        stays = [[random.randint(1, most) for most in (4, 4, 12, 90)] for _ in range(8)]
        reads = events(", ".join("r:READ {}-{}/{}@{}".format(*stay) for stay in stays))
        reported = {second for *_, duration, end in stays for second in range(end - min(duration, 9), end)}
        found = visits(gaps + reads, rule)

        assert all(a.end_us <= b.start_us for a, b in pairwise(found))
        assert visits(random.sample(gaps + reads, len(gaps + reads)) + reads[:3], rule) == found
        of_reads = [visit for visit in found if visit.material.id == "r"]
        assert covered(of_reads).keys() == reported
        assert sum(seconds(of_reads).values()) == pytest.approx(len(reported))
        alone = {s: (v.material, v.page) for s, v in covered(visits(gaps, rule)).items() if s not in reported}
        assert {s: (v.material, v.page) for s, v in covered(found).items() if s not in reported} == alone
