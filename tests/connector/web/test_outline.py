"""The outline's editor, through its own forms."""

from dataclasses import replace
from urllib.parse import urljoin

import pytest
from lxml import html

from lector.connector.pipeline.refresh.scans import save_teacher_choices
from lector.connector.pipeline.refresh.update import CourseUpdate
from lector.connector.service.tasks import RestateTask
from lector.connector.store.queries.courses import find_course
from lector.connector.store.queries.matrix import course_matrix
from lector.scoring.topic_choices import TopicChoices
from lector.scoring.topics.pipeline import METHODS
from tests.connector.site import VOIDED, Site
from tests.connector.web.test_pages import PAGES
from tests.connector.web.visiting import Tool

TITLES = ["Recursion", "Closures", "Monads", "Functors", "Lenses", "Parsers"]


class Editor:
    """A teacher on course 2, whose deck starts as the one unit "All"."""

    def __init__(self, tool):
        self.tool, self.site = tool, tool.site
        self.browser = tool.launched("9,Instructor,2")

    def reset(self):
        with self.site.store.write() as db:
            save_teacher_choices(db, find_course(db, self.tool.course(2)).number, TopicChoices())
        self.site.deck("a.md", TITLES, course="2", modified="2020-01-01")
        self.describe()
        return self.open()

    def describe(self, toml=""):
        whole = '[[decks."a.md".units]]\nstart = 1\nthrough = 6\nname = "All"'
        self.site.describe(f'id = "{self.tool.course(2)}"\n{toml}\n{whole}\n', course="2")
        assert all(isinstance(result, CourseUpdate) for result in self.site.refresh())

    def open(self, address="topics"):
        return self._show(self.browser.get(address))

    def press(self, action, within="", **fields):
        """Submit the first form with this button, as it stands but for these fields."""
        form = self.page.xpath(f"{within}//form[.//button[@value='{action}']]")[0]
        data = {"action": action}
        for name, value in form.form_values():
            data.setdefault(name, []).append(value)
        return self._show(self.browser.post(urljoin(self.url, form.action), data=data | fields))

    def add(self, phrase):
        form = self.open().page.xpath("//form[.//input[@required]]")[0]
        return self._show(
            self.browser.post("topics", data={**form.fields, "action": "pin", "phrase": phrase})
        )

    def apply(self):
        """Do the service's work, and load the page again."""
        self.site.refresh()
        RestateTask(self.site.store).step()
        self.site.derive()
        return self.open(self.url)

    def text(self, path):
        return [" ".join(one.text_content().split()) for one in self.page.xpath(path)]

    @property
    def said(self):
        return " ".join(self.text("//*[@role='alert'] | //*[@class='outcome']/p"))

    @property
    def topics(self):
        return self.text("//*[@id='topics']//li//a")

    def stored_topics(self):
        with self.site.store.read() as db:
            return {
                one.phrase for one in course_matrix(db, find_course(db, self.tool.course(2))).matrix.topics
            }

    def stored_units(self):
        return [(u.first_page, u.last_page, u.name) for u in self.site.units() if u.deck.name == "a.md"]

    def _show(self, reply):
        self.status, self.url, self.page = reply.status_code, str(reply.url), html.fromstring(reply.text)
        return self


@pytest.fixture(scope="module")
def shared_editor(tmp_path_factory, platform):
    folder = tmp_path_factory.mktemp("editor")
    with Site(folder, str(folder / "lector.db")) as site:
        yield Editor(Tool(site, platform))


@pytest.fixture
def editor(shared_editor):
    return shared_editor.reset()


def unit_at(editor, page):
    (link,) = editor.open().page.xpath("//*[@id='units']//li[1]/a/@href")
    return editor.open(urljoin(editor.url, link.replace("page=1", f"page={page}")))


def test_units_are_split_renamed_and_joined_without_waiting_and_each_step_is_undone(editor):
    unit_at(editor, 1).press("split_unit", at=3, name="Types")
    unit_at(editor, 4).press("split_unit", at=5, name="Optics")
    unit_at(editor, 1).press("name_unit", name="  Functions\0 <b>first</b> ")
    three = [(1, 2, "Functions <b>first</b>"), (3, 4, "Types"), (5, 6, "Optics")]
    assert editor.open().text("//*[@id='units']//li/a") == [name for *_, name in three]
    assert editor.apply().stored_units() == three

    assert unit_at(editor, 5).press("join_units").said == "a.md, pp. 3–6 are one unit, “Optics”."
    assert editor.apply().stored_units() == [three[0], (3, 6, "Optics")]
    assert editor.press("revert").apply().stored_units() == three
    for _ in three:
        editor.press("revert", "//*[@id='changes']")
    assert editor.apply().stored_units() == [(1, 6, "All")]


def test_a_form_from_before_another_change_of_the_deck_is_refused(editor):
    old_page = unit_at(editor, 1).page
    editor.press("split_unit", at=3, name="Types")
    editor.page = old_page
    assert "changed after you opened" in editor.press("name_unit", name="Everything").said
    assert editor.apply().stored_units() == [(1, 2, "All"), (3, 6, "Types")]


def test_bad_input_says_why_and_changes_nothing(editor):
    for action, fields, why in (
        ("name_unit", {"name": " "}, "Type a name"),
        ("name_unit", {"name": "x" * 201}, "at most 200"),
        ("split_unit", {"at": 7}, "look again"),
        ("merge", {"phrase": ["Monads", "monad"]}, "two or more"),
        ("hide", {}, "Tick a topic"),
    ):
        unit_at(editor, 1).press(action, **fields)
        assert (editor.status, why in editor.said) == (400, True)
    assert editor.open().text("//*[@id='changes']/summary") == ["Changes 1"]


def test_search_finds_units_by_their_slides_and_topics_even_if_hidden(editor):
    unit_at(editor, 1).press("split_unit", at=3, name="Types")
    editor.open().press("hide", phrase="Lenses").apply()
    editor.open("topics?q=ｍｏｎａｄ")
    assert (editor.text("//*[@id='units']//li/a"), editor.topics) == (["Types"], ["Monads"])
    editor.open("topics?q=lenses")
    assert (editor.topics, editor.text("//*[@id='changes']//li/p")) == ([], ["“Lenses” is hidden."])


def test_undoing_a_hide_keeps_an_earlier_pin(editor):
    for undo in ({}, {"action": "undo", "phrase": "Monads"}):
        editor.open().press("pin", phrase="Monads").press("hide", phrase="Monads")
        assert "Monads" not in {*editor.topics, *editor.apply().stored_topics()}
        if undo:
            editor.browser.post("topics", data={**editor.page.forms[0].fields, **undo})
        else:
            editor.press("revert")
        assert editor.apply().text("//*[@id='topics']//li[1]/div") == ["Monads Pinned 1 slide"]


def test_undoing_a_pin_of_several_keeps_an_earlier_pin(editor):
    editor.press("pin", phrase="Monads").press("pin", phrase=["Monads", "Lenses"]).press("revert")
    assert editor.text("//*[@id='changes']//li[.//button]/p") == ["“Monads” is pinned."]


def test_a_phrase_merged_into_a_hidden_topic_is_refused_with_the_way_out(editor):
    editor.press("merge", phrase=["Monads", "Functors"]).apply().press("hide", phrase="Monads").apply()
    assert "“functor” is part of the hidden topic “Monads”" in editor.add("functor").said
    assert "is hidden" in editor.press("merge", phrase=["Lenses", "Monads"]).said
    assert {"Monads", "Lenses"} <= editor.add("Monads").apply().stored_topics()


def test_adding_a_topic_that_the_settings_hide_brings_it_back_however_it_is_typed(editor):
    editor.describe('[topics]\nhide = ["Monads"]')
    assert "Monads" in editor.add("monad").apply().stored_topics()


def test_a_spelling_that_the_method_found_neither_renames_a_topic_nor_escapes_its_hide(editor, monkeypatch):
    synonyms = [["monad", "functor"], ["recursion"]]
    monkeypatch.setitem(METHODS, "titles", replace(METHODS["titles"], find=lambda _: synonyms))
    editor.site.deck("a.md", [*TITLES[:5], "Recursion"], course="2")
    (name,) = editor.apply().stored_topics() - {"Recursion"}
    (spelling,) = {"Monads", "Functors"} - {name}
    assert f"keeps its name. “{name}” is pinned." in editor.add(spelling).said
    assert editor.apply().stored_topics() == {name, "Recursion"}
    editor.press("hide", phrase=name).apply()
    assert f"part of the hidden topic “{name}”" in editor.add(spelling).said


def test_a_topic_is_renamed_only_on_request(editor):
    editor.open("topics?topic=Monads").press("merge", phrase=["Monads", "Functors"]).apply()
    assert editor.text("//*[@id='topic']/*[position() = 2 or position() = 3]") == [
        "Monads",
        "Also written as Functors",
    ]
    assert "already belongs" in editor.press("rename", phrase=["lenses", "Monads"]).said
    for old, new in (("Monads", "Effects"), ("Effects", "effects"), ("effects", "Functors")):
        assert editor.press("rename", phrase=[new, old]).text("//*[@id='topic']/h2") == [new]
        assert editor.apply().stored_topics() == {*TITLES, new} - ({"Monads", "Functors"} - {new})
    editor.describe('[topics]\nmerge = [["Lenses", "Parsers"]]')
    editor.open("topics?topic=Parsers").press("rename", phrase=["Optics", "Lenses"])
    assert "settings name this topic “Lenses”" in editor.said


def test_every_page_tells_of_a_change_until_the_past_follows_it(tool):
    def told(pages=("",)):
        (text,) = {tuple(editor.open(name).text("//*[@id='outline-status']")) for name in pages}
        return "".join(text)

    editor = Editor(tool).reset()
    tool.read(alice=[60, 120, 30])
    assert told() == ""
    editor.open().press("hide", phrase="Monads")
    assert "wait to be applied" in told(PAGES)
    editor.apply()
    assert "still counted under an earlier outline" in told()
    editor.open().press("revert", "//*[@id='changes']").apply()
    assert told() == ""

    editor.open().press("hide", phrase="Monads").apply()
    assert "Monads" in {key[1] for key in tool.site.topic_times()}
    before, previewed = len(tool.site.statements()), editor.open("topics/past").text("//dd")
    editor.press("apply")
    assert "being counted again" in told()
    editor.apply()
    sent = [one["verb"]["id"] for one in tool.site.statements()[before:]]
    assert previewed == ["1", "1", str(len(sent)), str(sent.count(VOIDED))]
    assert VOIDED in sent
    assert editor.open("topics/past").page.xpath("//button[@value='apply']") == []
    assert (told(), {key[1] for key in tool.site.topic_times()}) == ("", {"Recursion", "Closures", ""})
