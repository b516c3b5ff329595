"""Units keep their ids through revisions, and their time is exactly their slides' time."""

import json
import random
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import pytest
from sqlalchemy import delete

from lector.connector.config.clock import system_clock
from lector.connector.pipeline.refresh import first_units, snapshot
from lector.connector.pipeline.restate import restate
from lector.connector.store.schema.courses import outlines, units
from lector.connector.store.shared_state import SharedCounter, advance
from lector.scoring.reading.events import DAY, SECOND
from lector.scoring.reading.outline import NamedRun, Outline, match_units, revised
from lector.scoring.slides import Section
from tests.connector.site import at, lector, rows_of, sitting

APRIL, MAY = "2024-04-10T09:00", "2024-05-10T09:00"
TITLES = ["Recursion", "Closures", "Hashing", "Queues"]
TWO = [("Recursion", "Closures", "Functions"), ("Hashing", "Queues", "Data")]


def choose(site, wanted, deck="a.md"):
    """Writes unit choices, each as (first title, last title, name)."""
    table = '[[decks."{}".units]]\nstart = "{}"\nthrough = "{}"\nname = "{}"\n'
    site.describe("".join(table.format(deck, *one) for one in wanted))


def by_unit(site, month="04"):
    return {key[2]: seconds for key, seconds in site.unit_times().items() if key[3][5:7] == month}


def iris(site):
    return {unit.name: unit.iri for unit in site.units()}


def read_in_april(site):
    site.deck("a.md", TITLES, modified="2024-04-01")
    choose(site, TWO)
    site.process(sitting("ann", "a.md", APRIL, [1, 2, 4, 8, 16]))


def test_a_unit_has_its_slides_time_and_a_page_past_the_end_has_none(site):
    read_in_april(site)
    found = rows_of(lector("export", "unit-times", "--db", site.database).stdout)
    assert list(found[0]) == ["course", "learner", "material", "unit", "day", "in_class", "seconds"]
    assert {row["unit"]: float(row["seconds"]) for row in found} == {"": 16, "Functions": 3, "Data": 12}
    assert [(u.first_page, u.last_page, len(u.topics)) for u in site.units()] == [(1, 2, 2), (3, 4, 2)]


def test_inserted_and_removed_slides_and_a_broken_file_move_no_time(sqlite_site):
    site = sqlite_site
    read_in_april(site)
    before = iris(site)
    site.deck("a.md", ["Recursion", "Monads", "Closures", "Hashing"], modified="2024-05-01")
    site.process(sitting("ann", "a.md", MAY, [1, 2, 4, 8]))
    assert iris(site) == before
    assert by_unit(site, "05") == {"Functions": 7, "Data": 8}
    for _ in range(2):
        restate(site.store, 1)
        site.derive()
        assert by_unit(site) == {"": 16, "Functions": 3, "Data": 12}
        (site.courses / "c/a.md").write_bytes(b"")
        site.refresh()
    site.deck("a.md", TITLES)
    site.refresh()
    assert iris(site) == before


@pytest.mark.parametrize("finalised", [False, True])
def test_a_join_counts_from_now_until_it_is_restated_and_its_undoing_brings_back_the_ids(site, finalised):
    read_in_april(site)
    before = iris(site)
    if finalised:
        with site.store.write(exclusive=True) as db:
            advance(db, SharedCounter.RETENTION_WATERMARK, at(MAY) // DAY)
    choose(site, [("Recursion", "Queues", "Everything")])
    site.process(sitting("bob", "a.md", system_clock() + 60 * SECOND, [1, 2, 4, 8]))
    assert iris(site) == {"Everything": before["Functions"]}
    assert sorted(site.unit_times().values()) == [3, 12, 15, 16]
    restate(site.store, 1)
    site.derive()
    assert [(key[2], s) for key, s in site.unit_times().items() if key[0] == "ann"] == [
        ("", 16),
        ("Everything", 15),
    ]
    choose(site, TWO)
    site.refresh()
    assert iris(site) == before


def test_a_renamed_deck_keeps_its_units_and_a_copy_gets_its_own(sqlite_site):
    site = sqlite_site
    deck = site.deck("a.md", TITLES)
    site.refresh()
    before = [unit.iri for unit in site.units()]
    deck.rename(deck.with_name("b.md"))
    site.refresh()
    assert [unit.iri for unit in site.units()] == before
    for name in ("a.md", "c.md"):
        site.deck(name, TITLES)
    site.refresh()
    assert [unit.iri for unit in site.units() if unit.deck.name == "b.md"] == before
    assert len({unit.iri for unit in site.units()}) == 3 * len(before)


def test_a_choice_whose_slide_is_gone_gives_a_warning(sqlite_site):
    sqlite_site.deck("a.md", TITLES)
    choose(sqlite_site, [("Photosynthesis", "Photosynthesis", "Plants")])
    ((warning,),) = [update.warnings for update in sqlite_site.refresh()]
    assert warning.startswith("a.md ") and "Photosynthesis" in warning


def test_the_authors_sections_reach_the_model_and_only_their_change_makes_a_version(sqlite_site, monkeypatch):
    site, marks, given = sqlite_site, [Section(3, "Data")], []
    read, model = snapshot.read_decks, site.model
    for module in (snapshot, first_units):
        monkeypatch.setattr(
            module,
            "read_decks",
            lambda *a, **k: [replace(one, sections=tuple(marks)) for one in read(*a, **k)],
        )
    site.model = lambda decks, config: given.append(decks[0].sections) or model(decks, config)
    site.deck("a.md", TITLES, modified=APRIL)
    site.refresh()
    site.deck("b.md", ["Monads"])
    site.refresh()
    _as_if_released(site)
    site.deck("a.md", TITLES, modified=MAY)
    assert [update.new_versions for update in site.refresh()] == [0]
    marks[0] = Section(2, "Rest")
    site.deck("a.md", TITLES)
    assert [update.new_versions for update in site.refresh()] == [1]
    assert given == [(Section(3, "Data"),)] * 3 + [(Section(2, "Rest"),)]


def _as_if_released(site):
    with site.store.write(exclusive=True) as db:
        db.execute(delete(outlines))
        db.execute(delete(units))


def test_past_reading_gets_units_in_removed_slides_and_in_replaced_renamed_and_deleted_decks(site):
    names = ["edited.md", "replaced.md", "renamed.md", "deleted.md"]
    for name in names:
        site.deck(name, [f"{title} {name[:3]}" for title in TITLES], modified="2024-04-01")
    site.process(*(sitting(name, name, APRIL, [1, 2, 4, 8]) for name in names))
    site.deck("edited.md", [f"{title} edi" for title in TITLES[1:]], modified="2024-05-01")
    site.deck("replaced.md", ["Photosynthesis"], modified="2024-05-01")
    (site.courses / "c/renamed.md").rename(site.courses / "c/new.md")
    (site.courses / "c/deleted.md").unlink()
    site.process()
    sent, current = json.dumps(site.statements()), {(u.deck.name, u.slides, u.name) for u in site.units()}
    _as_if_released(site)
    assert site.refresh([]) == []
    assert {(u.deck.name, u.slides, u.name) for u in site.units()} == current
    seconds = Counter()
    for (_, material, unit, _, _), amount in site.unit_times().items():
        assert unit and unit != "Photosynthesis"
        seconds[material] += amount
    assert seconds == dict.fromkeys(names, 15)
    site.derive()
    assert json.dumps(site.statements()) == sent


def test_a_number_goes_with_the_slides_before_the_name():
    old = {1: NamedRun("Part 1", (1, 2, 3)), 2: NamedRun("Part 2", (4, 5, 6)), 3: NamedRun("Exam", (7,))}
    new = [("Part 1", (8, 9)), ("Part 2", (1,)), ("Part 3", (2, 3)), ("Part 4", (4, 5, 6)), ("Exam", (10,))]
    assert match_units(old, [NamedRun(*one) for one in new]) == [None, None, 1, 2, 3]


@pytest.mark.parametrize("seed", range(20))
def test_every_slide_that_a_deck_had_stays_in_exactly_one_unit(seed):
    chance, outline, slides, seen = random.Random(seed), Outline(), [], set()
    for revision in range(8):
        slides = [slide for slide in slides if chance.random() < 0.8]
        for new in range(3):
            slides.insert(chance.randint(0, len(slides)), 10 * revision + new + 1)
        cuts = [0, *sorted(chance.sample(range(1, len(slides)), 2)), len(slides)]
        new = [NamedRun(chance.choice("abcdef"), tuple(slides[a:b])) for a, b in pairwise(cuts)]
        found = match_units({unit: NamedRun("a", run) for unit, run in outline.runs.items()}, new)
        numbers = [unit or 100 + 10 * revision + place for place, unit in enumerate(found)]
        outline = revised(outline, {unit: run.slides for unit, run in zip(numbers, new, strict=True)}, [])
        seen.update(slides)
        assert [slide for run in outline.runs.values() for slide in run] == slides
        assert outline.removed.keys() == seen - set(slides)
