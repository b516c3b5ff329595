import csv
import io
import json
import re
import string

import pytest
from lxml import html
from sqlalchemy import update

from lector.connector.service.tasks import RestateTask
from lector.connector.store.schema.courses import decks
from lector.connector.web.i18n import catalogue

PAGES = [
    "",
    "quizzes",
    "heat",
    "contact",
    "skipped",
    "slides",
    "prerequisites",
    "topics",
    "decks",
    "downloads",
]
TOPICS = ["Recursion", "Closures", "Monads"]
CLASS = {f"s{n}": [60 * n, 120] for n in range(1, 6)}


def tree(page):
    assert page.status_code == 200, page.text
    return html.fromstring(page.text)


def table(page, path="//table"):
    return [[" ".join(c.text_content().split()) for c in row] for row in tree(page).xpath(f"{path}//tr")]


def choose(tool, teacher, action, *phrases):
    (token,) = set(tree(teacher.get("topics")).xpath("//input[@name='form_token']/@value"))
    form = {"form_token": token, "action": action, "phrase": list(phrases), "recount": "on"}
    assert "wait to be applied" in teacher.post("topics", data=form).text
    tool.site.refresh()
    RestateTask(tool.site.store).step()
    tool.site.derive()


def test_the_old_address_of_the_heat_map_shows_minutes_for_each_student_and_topic(tool):
    tool.read(**CLASS)
    teacher = tool.launched("9,Instructor,2")
    header, *rows = table(teacher.get("?order=slides&sort=most"))
    assert header == ["Student", "Whole course", *(f"{one} a.md p. {n}" for n, one in enumerate(TOPICS, 1))]
    assert rows[:2] == [["Class median", "5.0", "3.0", "2.0", "0"], ["s5", "7.0", "5.0", "2.0", "0"]]
    assert [row[0] for row in table(teacher.get("skipped"))[1:]] == ["Monads"]
    times = tree(teacher.get("slides?deck=1")).xpath("//strong[@class='time']/text()")
    assert times == ["3 min", "2 min", "–"]


@pytest.mark.parametrize("language", ["en", "ja"])
def test_every_page_tells_its_freshness_and_loads_nothing_from_elsewhere(sqlite_tool, language):
    teacher, student = sqlite_tool.launched("9,Instructor,2"), sqlite_tool.launched("s1,Learner,2")
    for empty in (True, False):
        for visitor, name in [*((teacher, name) for name in PAGES), (student, ""), (student, "decks")]:
            page = visitor.get(f"{name}?lang={language}")
            root = tree(page)
            assert (root.get("lang"), len(root.find_class("fresh"))) == (language, 1)
            assert set() < {address[0] for address in root.xpath("//@src | //@href")} <= set("/?#")
            assert "default-src 'none'" in page.headers["content-security-policy"]
            if name in ("", "contact"):
                assert empty <= bool(root.find_class("empty"))
        sqlite_tool.read(**CLASS)


def test_both_languages_have_the_same_words_and_blanks():
    def blanks(language):
        return {
            key: {name.partition(".")[0] for _, name, _, _ in string.Formatter().parse(text) if name}
            for key, text in catalogue(language).items()
            if not key.endswith("_one")
        }

    assert blanks("ja") == blanks("en")


def test_a_student_sees_the_median_only_in_a_class_of_five_and_no_classmate(tool):
    tool.read(**dict(list(CLASS.items())[:4]))
    student = tool.launched("s1,Learner,2")
    assert "Class median" not in table(student.get(""))[0]
    tool.read(s5=CLASS["s5"])
    page = student.get("")
    assert tree(page).xpath("//dd/text()") == ["3 min", "5 min", "2 of 3"]
    assert "Class median" in table(page)[0]
    assert not re.search(r"\bs[2-5]\b|failing|contact", tree(page).text_content())
    link = tree(page).xpath("//*[@id='progress']//a/@href")[0]
    assert "Recursion" in student.get(student.base_url.join(link)).text


def test_a_withheld_deck_reaches_no_student(sqlite_tool):
    sqlite_tool.read(**CLASS)
    teacher, student = sqlite_tool.launched("9,Instructor,2"), sqlite_tool.launched("new,Learner,2")
    deck = re.search(r"decks/\d+", student.get("decks").text)[0]
    with sqlite_tool.site.store.write() as db:
        db.execute(update(decks).values(withheld=True))
    assert (student.get(deck).status_code, teacher.get(deck).status_code) == (404, 200)
    assert not re.search("a.md|Recursion", student.get("").text + student.get("decks").text)


def test_a_teacher_hides_and_merges_topics(tool):
    tool.read(alice=[60, 120, 30])
    teacher = tool.launched("9,Instructor,2")
    assert teacher.post("topics", data={"action": "hide", "phrase": "Monads"}).status_code == 403
    choose(tool, teacher, "hide", "Monads")
    choose(tool, teacher, "merge", "Recursion", "Closures")
    assert {key[1]: seconds for key, seconds in tool.site.topic_times().items()} == {"Recursion": 180, "": 30}


def test_markup_and_formulas_stay_text(sqlite_tool):
    tool, odd = sqlite_tool, ["<script>", "=1+1"]
    tool.site.deck("a.md", [title.replace("<", "&lt;") for title in odd], course="2", modified="2020-01-01")
    tool.site.refresh()
    teacher = tool.launched("9,Instructor,2")
    choose(tool, teacher, "pin", *odd)
    for phrase in odd:
        choose(tool, teacher, "rename", phrase)
    tool.read(**{"<script>": [60, 60], "=2+2": [60, 60]})
    student = re.search(r"students/\d+", teacher.get("heat").text)[0]
    assert set(odd) <= set(tree(teacher.get("heat?level=topics")).xpath("//*[@class='label']/text()"))
    for name in (
        *PAGES,
        "heat?level=topics",
        "heat?q=<script>",
        "heat?deck=1",
        "slides?deck=1",
        student,
    ):
        scripts = tree(teacher.get(name)).xpath("//script[not(@src='/static/signed-in.js')]")
        assert [script.get("src") for script in scripts] == ["/static/contact.js"] * (name == "contact"), name
    for name in ("heat-map", "topic-times", "matrix"):
        text = teacher.get(f"downloads/{name}.csv").content.decode("utf-8-sig")
        cells = {cell for row in csv.reader(io.StringIO(text)) for cell in row}
        assert "'=1+1" in cells
        assert not any(cell.startswith("=") for cell in cells)


def test_a_report_counts_for_the_session_s_student_once(tool):
    alice, bob = tool.launched("alice,Learner,2"), tool.launched("bob,Learner,2")
    reader = tree(alice.get(re.search(r"decks/\d+", alice.get("decks").text)[0])).get_element_by_id("reader")
    view = json.loads(reader.get("data-view"))
    now = view["now"]
    actions = [
        {"kind": "open", "at": now - 9000},
        {"kind": "turn", "at": now - 5000, "left": 1, "shown": 2},
        {"kind": "close", "at": now, "left": 2},
        {"kind": "close", "at": now + 1, "left": 99},
        {"kind": "open", "at": now - 3_600_000},
    ]
    report = {"ticket": view["ticket"], "actions": actions, "learner": "bob"}
    assert bob.post("reading", json=report).status_code == 403
    assert [alice.post("reading", json=report).json() for _ in range(2)] == [
        {"recorded": 3, "revision": 1}
    ] * 2
    assert len(tool.site.statements()) == 3
    tool.site.derive()
    seconds = [(key[0], key[2], seconds) for key, seconds in tool.site.slide_times().items()]
    assert seconds == [("alice", 1, 4), ("alice", 2, 5)]
