"""The teacher's figures on small classes, where each can be worked out by hand."""

import gc
import re
import weakref
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import update

from lector.connector.analytics import class_times, figure_cache
from lector.connector.config.clock import system_clock
from lector.connector.store.schema.courses import decks
from lector.scoring.calendar import from_us
from lector.scoring.reading.events import DAY, SECOND
from tests.connector.site import rows_of, sitting
from tests.connector.web.people import enrol, launch
from tests.connector.web.test_pages import table, tree

pytestmark = pytest.mark.slow

CLASS = {f"s{n}": [60 * n, 120] for n in range(1, 6)}


@pytest.fixture
def tina(sqlite_tool):
    enrol(sqlite_tool, [*CLASS, "idle1", "idle2"])
    return launch(sqlite_tool, "tina,Instructor,2", roster=True)


def texts(page, path):
    return [" ".join(one.text_content().split()) for one in tree(page).xpath(path)]


def downloaded(page):
    return rows_of(page.content.decode("utf-8-sig"))


def test_every_page_has_the_same_class_median(sqlite_tool, tina):
    """The five who read have a median of 5 min, and the seven students one of 4 min."""
    sqlite_tool.read(**CLASS)
    contact = tina.get("contact").text
    assert set(re.findall(r"nothing; the class median is ([^.]+)", contact)) == {"4 min"}
    student = launch(sqlite_tool, "s1,Learner,2")
    for page in (tina.get(), tina.get(re.search(r"students/\d+", contact)[0]), student.get()):
        assert texts(page, "//dt[.='Class median']/../dd") == ["4 min"]
    assert table(tina.get("heat"))[1][:2] == ["Class median", "4.0"]


def test_two_students_with_one_name_can_be_told_apart(sqlite_tool, tina):
    names = {"s1": "Yuki Sato", "s2": "ＹＵＫＩ　sato", "s3": "Ann Lee"}
    for member in sqlite_tool.platform.rosters["2"]:
        member["name"] = names.get(member["user_id"], member["user_id"])
    sqlite_tool.read(s4=[60])
    apart = {"Yuki Sato (s1)", "ＹＵＫＩ　sato (s2)"}
    for page in ("", "heat"):
        assert set(re.findall(r'students/\d+">([^<]+)', tina.get(page).text)) >= {*apart, "Ann Lee"}
    assert {row["name"] for row in downloaded(tina.get("heat.csv?q=yukisato"))} == apart


def test_a_search_that_fits_a_student_and_a_topic_narrows_either_the_rows_or_the_columns(sqlite_tool, tina):
    enrol(sqlite_tool, [*CLASS, "idle1", "idle2", "mona"])
    sqlite_tool.read(mona=[60, 60, 60])
    by_student = tina.get("heat?q=mona")
    (other,) = tree(by_student).xpath("//p[@class='note']/a/@href")
    header, _, *rows = table(by_student)
    assert (header[2:], [row[0] for row in rows]) == (["a.md"], ["mona"])
    header, _, *rows = table(tina.get(f"heat{other}"))
    assert (header[2:], len(rows)) == (["Monads a.md p. 3"], 8)
    assert "No student, deck, unit or topic matches" in tina.get("heat?q=%00%25").text


def test_the_heat_map_s_download_is_in_minutes_and_names_the_week(sqlite_tool, tina):
    sqlite_tool.read(s1=[90, 30])
    (address,) = tree(tina.get("heat?week=1&q=s1")).xpath("//a[.='Download as CSV']/@href")
    reply, first = tina.browser.get(address), from_us(system_clock() - DAY).date()
    assert 'filename="reading-minutes-week-1.csv"' in reply.headers["content-disposition"]
    ((*_, period, group, total, deck),) = (row.items() for row in downloaded(reply))
    assert period == ("period", f"week 1 ({first} to {first + timedelta(6)})")
    assert group == ("group shown", "everyone")
    assert (total, deck) == (("whole course (minutes)", "2.0"), ("a.md (minutes)", "2.0"))


def test_a_topic_hidden_from_now_on_leaves_the_heat_map_and_its_downloads(sqlite_tool, tina):
    sqlite_tool.read(s1=[90, 30, 60])
    pages = ("heat?level=topics", "heat.csv?level=topics", "downloads/heat-map.csv")
    assert all("Closures" in tina.get(page).text for page in pages)
    tina.post("topics", action="hide", phrase="Closures")
    sqlite_tool.site.refresh(live=True)
    assert "Closures" in {key[1] for key in sqlite_tool.site.topic_times()}
    assert not any("Closures" in tina.get(page).text for page in pages)
    (row,) = (row for row in downloaded(tina.get(pages[-1])) if row["learner"] == "s1")
    assert (row["all seconds"], row["Recursion"]) == ("180.0", "90.0")


def test_the_first_screen_says_how_far_they_got_and_what_they_skipped(sqlite_tool, tina):
    sqlite_tool.read(s1=[30, 1, 30], s2=[30, 2, 30], s3=[30, 20, 30], s4=[30, 20], s5=[30])
    page = tina.get()
    assert texts(page, "//dl[@class='facts']//dd") == ["5 of 7", "3 of 7", "50 s"]
    assert texts(page, "//ul[@class='findings skipped']/li") == ["p. 2 Closures 2 of 3"]
    assert texts(page, "//details//a[@class='chip']") == ["idle1", "idle2"]


def test_in_a_deck_that_many_skim_only_the_slides_skipped_most_are_named(sqlite_tool, tina):
    sqlite_tool.site.deck("a.md", [f"Step {n}" for n in range(1, 9)], course="2", modified="2020-01-01")
    careful = [20, 20, 20, 1, 1, 20, 20, 20]
    sqlite_tool.read(s1=[1] * 8, s2=[1] * 8, s3=careful, s4=careful, s5=[20] * 8)
    assert texts(tina.get(), "//ul[@class='findings skipped']/li") == ["pp. 4–5 Step 4 up to 4 of 5"]


def test_this_week_s_decks_are_those_of_the_section_or_else_those_that_most_opened(sqlite_tool, tina):
    site, now = sqlite_tool.site, system_clock()
    for name in ("c.md", "d.md"):
        site.deck(name, [f"Title of {name}"], course="2")
    site.describe(
        f'id = "{sqlite_tool.course(2)}"\nfirst_day = {from_us(now - 9 * DAY).date()}\n', course="2"
    )
    site.process(
        *(sitting(name, "a.md", now - 8 * DAY, [60]) for name in CLASS),
        *(sitting(name, "c.md", now - 2 * DAY, [60]) for name in ("s1", "s2", "s3", "s4")),
        *(sitting(name, "d.md", now - DAY, [60]) for name in ("s1", "s2", "s3")),
    )
    shown = "//section[contains(@class, 'ready')]//h2"
    assert texts(tina.get(), shown) == ["c.md"]
    with site.store.write() as db:
        for week, name in ((1, "a.md"), (2, "d.md")):
            db.execute(update(decks).filter_by(name=name).values(week=week))
    assert texts(tina.get(), shown) == ["d.md"]


def test_slides_are_ranked_by_each_sign(sqlite_tool, tina):
    sqlite_tool.read(s1=[20, 30, 90], s2=[20, 30, 90], s3=[20], s4=[20], s5=[20, 30])
    sqlite_tool.site.process(sitting("s1", "a.md", system_clock() - DAY // 2, [1, 15]))

    def ranked(sign):
        return [(row[0].split()[0], *row[1:4]) for row in table(tina.get(f"slides?by={sign}"))[1:]]

    recursion, closures = ("Recursion", "20 s", "–", "2"), ("Closures", "30 s", "33% (1 of 3)", "1")
    assert ranked("time") == [("Monads", "1 min 30 s", "0% (0 of 2)", "0"), closures, recursion]
    assert (ranked("reread"), ranked("gave_up"), ranked("stuck")) == ([closures], [recursion, closures], [])


def test_outdated_figures_are_freed_without_waiting_for_the_garbage_collector(sqlite_tool, tina, monkeypatch):
    monkeypatch.setattr(figure_cache, "_LARGE_CLASS", 1)
    sqlite_tool.read(**CLASS)
    tables, compute = [], class_times._slide_sums

    def noted(*given):
        times = compute(*given)
        tables.append(weakref.ref(times.slides.table))
        return times

    monkeypatch.setattr(class_times, "_slide_sums", noted)
    gc.disable()
    try:
        for page in ("", "heat?deck=1", "slides", "skipped", "quizzes", "contact"):
            assert tina.get(page).status_code == 200
        enrol(sqlite_tool, CLASS)
        tina.get("heat")
        assert [one() is None for one in tables] == [True, False]
    finally:
        gc.enable()


def test_equal_requests_share_one_computation_until_something_changes(tool, monkeypatch):
    monkeypatch.setattr(figure_cache, "_LARGE_CLASS", 1)
    enrol(tool, [*CLASS, "idle"])
    tina, now, passes = launch(tool, "tina,Instructor,2", roster=True), system_clock(), []
    tool.read(**CLASS)
    tool.site.store.clock = lambda: now
    compute = class_times._slide_sums
    monkeypatch.setattr(class_times, "_slide_sums", lambda *given: passes.append(1) or compute(*given))

    def totals(_=None):
        return {row[0]: row[1] for row in table(tina.get("heat"))}

    with ThreadPoolExecutor(4) as pool:
        assert [one["s1"] for one in pool.map(totals, range(4))] == ["3.0"] * 4
    assert (tina.get().status_code, tina.get("slides").status_code, len(passes)) == (200, 200, 1)
    tool.read(idle=[60])
    assert totals()["idle"] == "0"
    now += SECOND
    assert totals()["idle"] == "1.0"
    enrol(tool, ["s2", "s3", "s4", "s5", "idle"])
    assert "s1" not in totals()
