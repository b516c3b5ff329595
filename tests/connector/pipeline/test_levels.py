"""Statements by unit, and changes of the level."""

from collections import Counter
from random import Random

import pytest

from lector.adapters.parsed_records import Void
from lector.adapters.sinks.file import FileSink
from lector.connector.admin.restore import run
from lector.connector.pipeline.restate import restate
from tests.connector.backups import back_up
from tests.connector.pipeline.test_statements import with_ids
from tests.connector.pipeline.test_units import APRIL, TITLES, TWO, choose, iris, read_in_april
from tests.connector.site import EXTENSION, VOIDED, sitting, told


def by_name(site):
    totals, durations = told(site.statements())
    assert totals == durations
    return {key[1]: seconds for key, seconds in totals.items()}


def test_a_statement_by_unit_has_its_slides_time_and_its_main_topics(site, validate):
    site.configure(statements={"level": "unit"})
    site.deck("a.md", ["Recursion", "", "Closures", "Closures", "Hashing"])
    choose(site, [("Recursion", "Closures", "100% 関数"), ("Hashing", "Hashing", "Data")])
    site.process(sitting("ann", "a.md", APRIL, [1, 2, 4, 8, 16, 32]))
    first, _ = sent = site.statements()
    assert validate(sent) == []
    assert by_name(site) == {unit.name: sum(2 ** (p - 1) for p in unit.slides) for unit in site.units()}
    assert [one["object"]["id"] for one in sent] == list(iris(site).values())
    assert first["object"]["definition"]["name"] == {"ja": "100% 関数"}
    assert first["context"]["extensions"][f"{EXTENSION}topics"] == ["Closures", "Recursion"]


def test_a_topic_names_its_unit_unless_it_has_several(sqlite_site, validate):
    site = sqlite_site
    site.deck("a.md", ["Recursion", "Closures"])
    site.deck("b.md", ["Closures"])
    choose(site, TWO[:1])
    site.process(sitting("ann", "a.md", APRIL, [1, 2]))
    recursion, closures = sorted(site.statements(), key=lambda one: one["result"]["duration"])
    assert validate([recursion]) == []
    (unit,) = recursion["context"]["contextActivities"]["grouping"]
    assert (unit["id"], unit["definition"]["name"]) == (iris(site)["Functions"], {"en": "Functions"})
    assert "grouping" not in closures["context"]["contextActivities"]


def test_a_unit_that_is_joined_to_another_falls_to_zero(site):
    site.configure(statements={"level": "unit"})
    read_in_april(site)
    choose(site, [("Recursion", "Queues", "Data")])
    site.refresh()
    restate(site.store, 1)
    assert site.derive() == 3
    assert by_name(site) == {"Data": 15}


@pytest.mark.parametrize("voiding", [True, False])
def test_no_change_of_level_counts_time_twice(sqlite_site, voiding):
    site, random, sittings = sqlite_site, Random(4), []
    site.deck("a.md", TITLES, modified="2024-04-01")
    choose(site, TWO)
    site.refresh()
    for step in range(20):
        site.configure(statements={"level": random.choice(["topic", "unit"]), "voiding": voiding})
        start, seconds = f"2024-04-1{random.randrange(6)}T{step:02}:00", random.sample(range(1, 60), 4)
        sittings.append(with_ids(sitting("ann", "a.md", start, seconds), 5 * step))
        late = [Void(event.id) for event in random.choice(sittings)[2:]] * (voiding and step % 3 == 0)
        site.runner.ingest([*sittings[-1], *late])
        site.derive()
        totals, durations = told(site.statements())
        sent, read = Counter(), Counter()
        for key, total in totals.items():
            sent[key[2]] += total
        for key, total in site.slide_times().items():
            read[key[3]] += total
        assert (sent, durations) == (read, totals)
    assert {key[1] for key in totals} == {*TITLES, "Functions", "Data"}
    assert voiding == any(one["verb"]["id"] == VOIDED for one in site.statements())


@pytest.mark.parametrize("level", ["topic", "unit"])
def test_a_restored_store_learns_which_units_were_sent(sqlite_site, request, level):
    """The lost store had a unit that the backup lacks, and the restored one may have another level."""
    site = sqlite_site
    out = site.folder / "out.jsonl"
    site.deck("a.md", TITLES, modified="2024-04-01")
    choose(site, [("Recursion", "Queues", "Functions")])
    site.refresh()
    restore = back_up(site, request)
    site.configure(statements={"level": "unit"})
    choose(site, TWO)
    site.refresh()
    restate(site.store, 1)
    site.process(events := sitting("ann", "a.md", APRIL, [1, 2, 4, 8]))
    assert by_name(site) == {"Functions": 3, "Data": 12}
    site.runner.publish(FileSink(out))

    restore()
    site.configure(statements={"level": level, "file": out})
    site.runner.ingest(events)
    site.derive()
    run.pause_publishing(site.store, site.settings)
    assert run.reconcile(site.runner).imported == 2
    site.derive()
    assert by_name(site) == {"Functions": 15}
