"""Reading counts under the materials of its own time."""

import os
import shutil

import pytest

from lector.connector.config.clock import system_clock
from lector.connector.pipeline.refresh.stage import RefreshFailure
from lector.connector.store.queries.courses import all_courses
from lector.connector.store.queries.matrix import stored_decks
from lector.connector.store.queries.unmatched import unmatched_reading
from lector.scoring.errors import LectorError
from lector.scoring.reading.events import BY_TEXT, SECOND
from tests.adapters.documents.office_files import libreoffice, write_docx  # noqa: F401
from tests.connector.site import lector, sitting, told

APRIL, MAY, JUNE = "2024-04-10T09:00", "2024-05-10T09:00", "2024-06-10T09:00"


def by_topic(site, learner="ann"):
    return {
        (key[1], key[2][5:7]): seconds for key, seconds in site.topic_times().items() if key[0] == learner
    }


def by_page(site):
    return {(key[0], key[1], key[2]): seconds for key, seconds in site.slide_times().items()}


def waiting(site):
    with site.store.read() as db:
        return [(one.material.rpartition("/")[2], one.seconds, one.reason) for one in unmatched_reading(db)]


def soon():
    return system_clock() + SECOND


def test_only_changed_content_is_computed_again(site):
    deck = site.deck("a.md", ["Recursion", "Closures"])
    site.refresh()
    site.refresh()
    site.deck("a.md", ["Recursion", "Closures"], modified=MAY)
    assert [update.version for update in site.refresh()] == [1]
    deck.rename(deck.with_name("b.md"))
    site.refresh()
    assert site.builds == 1
    site.deck("b.md", ["Recursion", "Monads"])
    site.refresh()
    assert site.builds == 2


def test_a_new_revision_rewrites_no_history_even_for_late_events(site):
    site.deck("a.md", ["Recursion", "Closures"], modified="2024-04-01")
    site.process(sitting("ann", "a.md", APRIL, [10, 20]))
    before = site.statements()
    site.deck("a.md", ["Hashing", "Recursion"], modified="2024-05-01")
    site.process()
    assert site.statements() == before

    site.process(sitting("ann", "a.md", MAY, [1, 2]), sitting("bob", "a.md", APRIL, [3, 4]))
    april = {("Recursion", "04"): 10, ("Closures", "04"): 20}
    assert by_topic(site) == april | {("Hashing", "05"): 1, ("Recursion", "05"): 2}
    assert by_topic(site, "bob") == {("Recursion", "04"): 3, ("Closures", "04"): 4}
    assert [(key[2], s) for key, s in site.slide_times().items() if key[0] == "bob"] == [(2, 3), (None, 4)]
    recursion = [s["object"] for s in site.statements() if "Recursion" in str(s["object"]["definition"])]
    assert len(recursion) == 3 and len({topic["id"] for topic in recursion}) == 1


def test_a_backdated_file_starts_after_the_reading_already_counted(site):
    site.deck("a.md", ["Recursion"], modified="2024-04-01")
    site.process(sitting("ann", "a.md", MAY, [10]))
    site.deck("a.md", ["Hashing"], modified="2020-01-01")
    site.process(sitting("ann", "a.md", JUNE, [5]))
    assert by_topic(site) == {("Recursion", "05"): 10, ("Hashing", "06"): 5}


@pytest.mark.slow
@pytest.mark.usefixtures("libreoffice")
def test_an_old_word_file_counts_from_when_it_can_be_read(site, monkeypatch):
    folder = site.deck("a.md", ["Recursion"], modified="2024-04-01").parent
    os.utime(write_docx(folder / "b.docx", ["Hashing"]), (0, 0))
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        site.process(sitting("ann", "a.md", MAY, [10]))
    site.process(sitting("ann", "b.docx", JUNE, [5]))
    assert by_topic(site) == {("Recursion", "05"): 10, ("Hashing", "06"): 5}


def test_in_the_service_a_change_starts_after_the_last_look(site):
    site.deck("a.md", ["Recursion"], modified="2024-04-01")
    site.refresh(live=True)
    site.deck("a.md", ["Hashing"], modified="2024-05-01")
    site.refresh(live=True)
    site.process(sitting("ann", "a.md", JUNE, [5]), sitting("bob", "a.md", soon(), [5]))
    assert {key[:2] for key in site.topic_times()} == {("ann", "Recursion"), ("bob", "Hashing")}


def test_a_visit_is_cut_where_a_version_starts(site):
    site.deck("a.md", ["Recursion"], modified="2024-04-01")
    site.refresh()
    site.deck("a.md", ["Hashing"], modified="2024-05-10T09:01")
    site.process(sitting("ann", "a.md", MAY, [100]))
    assert by_topic(site) == {("Recursion", "05"): 60, ("Hashing", "05"): 40}


def test_inserting_slides_into_a_real_deck_moves_nobodys_reading(sqlite_site, shared):
    site = sqlite_site
    site.describe("")
    shutil.copyfile(shared / "revisions/en-ai-csp/v1.pdf", site.courses / "c/csp.pdf")
    site.process(sitting("ann", "csp.pdf", APRIL, range(1, 13)))
    before = site.topic_times()
    shutil.copyfile(shared / "revisions/en-ai-csp/v2.pdf", site.courses / "c/csp.pdf")
    site.process()
    pages = {page: seconds for (_, _, page), seconds in by_page(site).items()}
    assert pages == {**{n: n for n in range(1, 8)}, None: 8, 8: 9, 9: 10, 10: 11, 12: 12}
    assert site.topic_times() == before


def test_a_topic_keeps_its_spelling_until_a_restate(site):
    site.deck("a.md", ["Hash tables"], modified="2024-04-01")
    site.process(sitting("ann", "a.md", APRIL, [10]))
    site.deck("a.md", ["Hash Table"], modified="2024-05-01")
    site.process(sitting("ann", "a.md", MAY, [5]))
    assert by_topic(site) == {("Hash tables", "04"): 10, ("Hash tables", "05"): 5}
    lector("restate", "--db", site.database)
    assert {topic for topic, _ in by_topic(site)} == {"Hash Table"}


def test_reading_waits_for_its_deck(site):
    site.deck("a.md", ["Recursion"])
    site.process(sitting("ann", "第2回%20b", APRIL, [10]))
    assert (site.slide_times(), waiting(site)) == ({}, [("第2回%20b", 10, "no deck has this id or name")])
    site.deck("第2回 b.md", ["Hashing"])
    site.process()
    assert (by_topic(site), waiting(site)) == ({("Hashing", "04"): 10}, [])


def test_a_name_that_two_courses_share_is_settled_by_the_named_course_or_the_day(site):
    site.deck("a.md", ["Recursion"])
    site.deck("a.md", ["Hashing"], course="d")
    named = sitting("bob", "a.md", APRIL, [5], course="urn:lector:course:d")
    site.process(sitting("ann", "a.md", APRIL, [10]), named)
    assert (by_topic(site), by_topic(site, "bob")) == ({}, {("Hashing", "04"): 5})
    assert waiting(site)[0][2].startswith("several decks fit")
    site.describe("first_day = 2024-10-01", course="d")
    site.process()
    assert (by_topic(site), by_topic(site, "bob")) == ({("Recursion", "04"): 10}, {("Hashing", "04"): 5})


def test_a_deleted_deck_keeps_its_past(site):
    site.deck("a.md", ["Recursion"])
    gone = site.deck("b.md", ["Hashing"])
    site.process(sitting("ann", "b.md", APRIL, [10]))
    gone.unlink()
    site.process(sitting("ann", "b.md", MAY, [5]), sitting("bob", "b.md", soon(), [7]))
    assert by_topic(site) == {("Hashing", "04"): 10, ("Hashing", "05"): 5}
    assert waiting(site) == [("b.md", 7, "the deck was deleted")]


def test_time_on_an_unreadable_deck_is_unassigned_until_it_can_be_read(site):
    site.deck("a.md", ["Recursion"])
    site.describe("[decks.'b.pdf']\nids = ['https://r.example.org/b']")
    (site.courses / "c/b.pdf").write_bytes(b"%PDF-1.4 broken")
    (update,) = site.refresh()
    assert [warning.split(":")[0].split()[0] for warning in update.warnings] == ["b.pdf"]
    site.process(sitting("ann", "a.md", APRIL, [10]), sitting("ann", "b", MAY, [5, 6]))
    assert by_topic(site) == {("Recursion", "04"): 10, ("", "05"): 11}
    assert told(site.statements())[0] == {("ann", "Recursion", "2024-04-10", None): 10}


@pytest.mark.parametrize("fault", ["model", "settings"])
def test_a_failed_refresh_keeps_the_last_good_matrix_and_is_tried_again(site, monkeypatch, fault):
    def broken(*_):
        raise LectorError("out of memory")

    site.deck("a.md", ["Recursion"], modified="2024-04-01")
    site.refresh()
    site.deck("a.md", ["Hashing"], modified="2024-06-01")
    site.deck("z.md", ["Sorting"], course="d")
    with monkeypatch.context() as patch:
        if fault == "model":
            patch.setattr(site, "model", broken)
        else:
            site.describe("time_zone = 'Mars/Olympus'")
        assert any(isinstance(result, RefreshFailure) for result in site.refresh())
        site.process(sitting("ann", "a.md", MAY, [10]))
        assert "The last refresh failed" in lector("status", "--db", site.database).stdout
    site.describe("")
    site.process(sitting("ann", "a.md", JUNE, [5]))
    assert by_topic(site) == {("Recursion", "05"): 10, ("Hashing", "06"): 5}
    assert "refresh failed" not in lector("status", "--db", site.database).stdout


def test_changed_settings_reach_the_past_only_by_restate(site):
    site.deck("a.md", ["Recursion", "Induction", "Closures"])
    site.process(sitting("ann", "a.md", "2024-04-30T20:00", [10, 20, 30]))
    before = site.topic_times()
    site.describe('time_zone = "Asia/Tokyo"\ntopics.merge = [["Recursion", "Induction"]]')
    site.process()
    assert site.topic_times() == before
    lector("restate", "--db", site.database)
    assert by_topic(site) == {("Recursion", "05"): 30, ("Closures", "05"): 30}
    assert told(site.statements()) == (site.to_tell(), site.to_tell())
    count = len(site.statements())
    lector("restate", "--db", site.database)
    assert len(site.statements()) == count


def test_a_changed_rule_reaches_the_past_only_by_restate(site):
    site.deck("a.md", ["Recursion", "Closures"])
    site.process(sitting("ann", "a.md", APRIL, [10, 200]))
    site.configure(reading={"idle_limit": 100})
    site.process(sitting("bob", "a.md", APRIL, [10, 200]), sitting("cy", "a.md", soon(), [10, 200]))
    assert {key[0] for key in by_page(site) if key[2] == 2} == {"ann", "bob"}
    lector("restate", "--rule", "--db", site.database)
    assert {key[2] for key in by_page(site)} == {1}


def test_a_manifest_gives_each_event_the_revision_that_it_names(site):
    site.deck("v1.md", ["Recursion", "Closures"], course="../files")
    site.deck("v2.md", ["Hashing", "Recursion", "Closures"], course="../files")
    manifest = site.folder / "files/manifest.csv"
    manifest.write_text("course,contents_id,version,file\nCS1,8f3a,1,v1.md\nCS1,8f3a,2,v2.md\n")
    site.configure(materials={"manifest": manifest})
    names = {"ann": "1", "bob": "2", "cy": "3"}
    site.process(*(sitting(n, "8f3a", APRIL, [10], revision=r, material="8f3a") for n, r in names.items()))
    assert {key[:2] for key in site.topic_times()} == {("ann", "Recursion"), ("bob", "Hashing")}
    assert {(key[0], key[2]) for key in by_page(site)} == {("ann", 2), ("bob", 1)}
    assert waiting(site) == [("8f3a", 10, "the deck was deleted, or lacks version 3")]

    with site.store.read() as db:
        (deck,) = stored_decks(db, all_courses(db)[0].number).values()
    site.deck("v3.md", ["Monads", "Hashing"], course="../files")
    manifest.write_text(manifest.read_text() + "CS1,8f3a,4,v3.md\n")
    site.process(sitting("di", "8f3a", soon(), [10], revision=BY_TEXT + deck.text, material="8f3a"))
    assert [key[1] for key in site.topic_times() if key[0] == "di"] == ["Hashing"]
