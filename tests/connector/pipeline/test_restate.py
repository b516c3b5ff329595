"""What restating a course sends, and that other courses do not wait for it."""

from dataclasses import astuple

import pytest

from lector.connector.pipeline import restate as restating
from lector.connector.pipeline.restate import preview_restate, restate
from lector.connector.pipeline.statements import stage
from lector.connector.store.course_cache import CourseCache
from lector.connector.store.locks import lock_learners
from lector.connector.store.rule_history import apply_rule_to_past
from tests.connector.site import VOIDED, at, sitting, told
from tests.connector.streams import reading_of

SLIDES = ["Recursion and closures", "Closures", "Hashing and queues", "Recursion and queues"]


def read_course(site, level="topic"):
    site.configure(statements={"level": level})
    site.deck("a.md", SLIDES, modified="2024-04-01")
    site.process(reading_of(site, learners=4, days=3))


def preview(site):
    with site.store.read() as db:
        return preview_restate(db, 1, site.settings.statements)


def apply_to_past(site, toml):
    """Returns how many statements that sent, and how many of them were voids, as the preview had said."""
    site.describe(toml)
    site.refresh()
    before, expected = len(site.statements()), preview(site)
    restate(site.store, 1)
    site.derive()
    sent = site.statements()[before:]
    counts = len(sent), sum(one["verb"]["id"] == VOIDED for one in sent)
    readers, days = ({key[part] for key in site.slide_times()} for part in (0, 3))
    assert astuple(expected) == (len(readers), len(days), *counts, False)
    assert astuple(preview(site)) == (0, 0, 0, 0, False)
    return counts


def test_hiding_a_topic_and_undoing_it_voids_only_what_was_added(site):
    read_course(site)
    first = site.to_tell()
    hidden = sum(key[1] == "Recursion" for key in first)
    sent, voids = apply_to_past(site, '[topics]\nhide = ["Recursion"]')
    raised = sent - 2 * hidden
    assert voids == hidden
    assert raised > hidden > 0
    assert told(site.statements()) == (site.to_tell(),) * 2
    assert apply_to_past(site, "") == (hidden + 2 * raised, raised)
    assert told(site.statements()) == (first, first)


def test_by_unit_hiding_a_topic_sends_nothing(sqlite_site):
    read_course(sqlite_site, "unit")
    assert apply_to_past(sqlite_site, '[topics]\nhide = ["Recursion"]') == (0, 0)
    assert told(sqlite_site.statements()) == (sqlite_site.to_tell(),) * 2


def test_sharing_out_anew_gives_what_the_events_would(sqlite_site):
    site = sqlite_site
    read_course(site)
    site.deck("a.md", ["Monads", *SLIDES[:3]], modified="2024-04-20")
    site.process(reading_of(site, learners=4, start="2024-04-19T00:00"))
    assert apply_to_past(site, '[topics]\nhide = ["Queues"]')[0] > 0
    times = site.slide_times(), site.topic_times()
    with site.store.write(exclusive=True) as db:
        apply_rule_to_past(db)
    assert site.derive() == 0
    assert (site.slide_times(), site.topic_times()) == times


def test_a_large_course_is_previewed_from_a_sample(sqlite_site, monkeypatch):
    site = sqlite_site
    site.deck("a.md", SLIDES, modified="2024-04-01")
    site.process(*(sitting(f"s{n}", "a.md", "2024-04-10T09:00", [10]) for n in range(12)))
    site.describe('[topics]\nhide = ["Recursion"]')
    site.refresh()
    exact = astuple(preview(site))
    monkeypatch.setattr(restating, "_DAYS_IN_A_PREVIEW", 5)
    assert (exact, astuple(preview(site))) == ((12, 1, 36, 12, False), (12, 1, 36, 12, True))


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_a_learner_whom_another_worker_holds_is_restated_afterwards(site, monkeypatch):
    read_course(site)
    site.describe('[topics]\nhide = ["Recursion"]')
    site.refresh()
    with site.store.connect() as other:
        assert lock_learners(other, [1]) == {1}
        monkeypatch.setattr(restating.time, "sleep", lambda _: other.rollback())
        restate(site.store, 1)
    assert "Recursion" not in {key[1] for key, seconds in site.topic_times().items() if seconds}


def test_another_course_joins_in_while_a_restated_one_is_being_built(sqlite_site, monkeypatch):
    site, start = sqlite_site, at("2024-04-10T09:00")
    monkeypatch.setattr(stage, "_DAYS_PER_TRANSACTION", 2)
    monkeypatch.setattr(stage, "_TRANSACTIONS_PER_ROUND", 2)
    site.deck("a.md", SLIDES, modified="2024-04-01")
    site.deck("b.md", ["Erosion"], course="other")
    site.process(*(sitting(f"s{n}", "a.md", start, [10]) for n in range(20)))
    site.describe('[topics]\nhide = ["Recursion"]')
    site.refresh()
    restate(site.store, 1)
    building = stage.build_statements(site.store, CourseCache(), site.settings.statements, everything=True)
    next(building)
    site.runner.ingest(sitting("newcomer", "b.md", start, [10]))
    site.runner.derive()
    next(building), next(building)
    assert "Erosion" in {key[1] for key in told(site.statements())[0]}
    assert len(list(building)) == 8
    assert told(site.statements()) == (site.to_tell(),) * 2
