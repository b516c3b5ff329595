import json
from dataclasses import replace
from types import SimpleNamespace

import pytest
from sqlalchemy import update

from lector.connector.pipeline.refresh.course_sources import CourseSources
from lector.connector.store.schema.courses import decks as deck_rows
from tests.connector.web.test_pages import CLASS, tree

# Neither the sections nor the titles are in alphabetical order.
NAMES = {
    "a.md": ("Week 9", "Slides"),
    "b.md": ("Week 9", "<b>Agents</b>"),
    "c.md": ("Week 10", "Slides"),
    "d.md": ("", ""),
}


@pytest.fixture
def tool(sqlite_tool):
    site = sqlite_tool.site
    for name, title in (("b.md", "Agents"), ("c.md", "Planning"), ("d.md", "Logic")):
        site.deck(name, [title], course="2")
    sqlite_tool.read(**CLASS)
    listing = CourseSources(site.settings).discover()[0][0].listing()
    decks = [replace(deck, section=NAMES[deck.name][0], title=NAMES[deck.name][1]) for deck in listing.decks]
    named = replace(listing, decks=tuple(decks))
    site.refresh([SimpleNamespace(origin=str(site.courses / "2"), last_day=None, listing=lambda: named)])
    return sqlite_tool


def test_the_deck_list_has_the_course_page_s_sections_in_its_order(tool):
    sections = tree(tool.launched("s1,Learner,2").get("decks")).find_class("course-section")
    assert [section.xpath("h2/text() | .//strong/text()") for section in sections] == [
        ["Week 9", "Slides", "<b>Agents</b>"],
        ["Week 10", "Slides"],
        ["Other material", "d.md"],
    ]


def test_a_folder_course_keeps_its_file_names_and_has_no_headings(sqlite_tool):
    page = tree(sqlite_tool.launched("9,Instructor,2").get("decks"))
    assert page.xpath("//main//h2/text() | //main//strong/text()") == ["a.md"]


def test_no_page_shows_the_file_name_and_a_shared_title_gets_its_section(tool):
    teacher, student = tool.launched("9,Instructor,2"), tool.launched("s1,Learner,2")
    for visitor, name in (*((teacher, n) for n in ("skipped", "slides", "topics", "decks/1")), (student, "")):
        text = tree(visitor.get(name)).text_content()
        assert ("Week 9 / Slides" in text, "a.md" in text) == (True, False), name
    options = tree(teacher.get("slides?deck=1")).xpath("//select[@name='deck']//option/text()")[1:]
    assert options == ["Week 9 / Slides", "<b>Agents</b>", "Week 10 / Slides", "d.md"]


def test_the_reader_s_statements_name_the_deck_as_the_pages_do(tool):
    student = tool.launched("s1,Learner,2")
    reader = tree(student.get("decks/1")).get_element_by_id("reader")
    view = json.loads(reader.get("data-view"))
    action = {"kind": "open", "at": view["now"]}
    student.post("reading", json={"ticket": view["ticket"], "actions": [action]})
    assert tool.site.statements()[-1]["object"]["definition"]["name"] == {"und": "Week 9 / Slides"}


def test_only_a_teacher_is_told_how_students_get_a_deck(tool):
    with tool.site.store.write() as db:
        db.execute(
            update(deck_rows).filter_by(name="a.md").values(availability={"type": "date", "time_us": 1})
        )
        db.execute(update(deck_rows).filter_by(name="c.md").values(withheld=True))
    for hint, tags in (
        ("9,Instructor,2", ["Limited by date or group", "Withheld from students"]),
        ("s1,Learner,2", []),
    ):
        assert [tag.text for tag in tree(tool.launched(hint).get("decks")).find_class("tag")] == tags
