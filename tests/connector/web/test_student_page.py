"""What the student's own page tells them to do, and their progress by unit."""

import pytest

from lector.connector.config.clock import system_clock
from lector.connector.pipeline.restate import restate
from lector.scoring.reading.events import DAY
from tests.connector.site import sitting
from tests.connector.web.test_pages import table, tree

UNITS = {"a.md": ("Basics", "Types"), "b.md": ("Lists", "Trees"), "c.md": ("Graphs", "Paths")}


def set_up(tool):
    """Each deck has two units of three slides. The fifth slide of `a.md` is hidden."""
    toml = f'id = "{tool.course(2)}"\n'
    for deck, names in UNITS.items():
        titles = [f"{name} {n}" for name in names for n in range(3)]
        tool.site.deck(
            deck,
            [*titles[:4], "", titles[5]] if deck == "a.md" else titles,
            course="2",
            modified="2020-01-01",
        )
        for start, name in zip((1, 4), names, strict=True):
            toml += f'[[decks."{deck}".units]]\nstart = {start}\nthrough = {start + 2}\nname = "{name}"\n'
    tool.site.describe(toml, course="2")
    tool.site.refresh()
    restate(tool.site.store, 1)
    return tool


@pytest.fixture
def course(sqlite_tool):
    return set_up(sqlite_tool)


def read(tool, name, deck, days_ago, seconds):
    start = system_clock() - round(days_ago * DAY)
    tool.site.runner.ingest(sitting(name, deck, start, seconds, course=tool.course(2)))
    tool.site.derive()


def steps(student):
    found = tree(student.get("")).xpath("//*[@id='next']/ol/li")
    return [
        (one.findtext(".//h3"), " · ".join(one.xpath(".//p/text()")), one.find("a").get("href")[-1])
        for one in found
    ]


def test_the_next_step_follows_the_students_own_reading(course):
    ann = course.launched("ann,Learner,2")
    assert tree(ann.get("")).xpath("//main//h2/text()")[0] == "What to do next"
    assert steps(ann) == [("Basics", "a.md, p. 1 · The first part that you have not read", "1")]
    read(course, "ann", "b.md", 3, [9, 9, 9, 9, 1])
    assert steps(ann) == [("Trees", "b.md, p. 5 · From the deck that you read last", "5")]
    read(course, "ann", "a.md", 2, [9, 1, 1, 9, 0, 9])
    assert steps(ann) == [("Basics", "a.md, p. 2 · From the deck that you read last", "2")]
    for place, deck in enumerate(UNITS):
        read(course, "ann", deck, 1 + place / 10, [9] * 6)
    assert (steps(ann), "most of every unit" in ann.get("").text) == ([], True)


def test_what_the_class_reads_comes_first_but_only_in_a_class_of_five(course):
    ann = course.launched("ann,Learner,2")
    for n in range(5):
        if n == 4:
            assert steps(ann) == [("Basics", "a.md, p. 1 · The first part that you have not read", "1")]
        read(course, f"s{n}", "b.md", 20, [30] * 6)
        read(course, f"s{n}", "c.md", 1, [30] * 6)
    assert [step[:2] for step in steps(ann)] == [
        ("Graphs", "c.md, p. 1 · This week's reading"),
        ("Lists", "b.md, p. 1 · Half of the class or more has opened this"),
    ]


def test_progress_by_unit_equals_the_export_and_a_week_narrows_only_that(tool):
    set_up(tool)
    read(tool, "ann", "a.md", 20, [10, 20, 2, 5])
    read(tool, "ann", "a.md", 1, [7, 0, 0, 0, 0, 11])
    ann = tool.launched("ann,Learner,2")
    exported = dict.fromkeys(UNITS["a.md"], 0)
    for (_, _, unit, *_), seconds in tool.site.unit_times().items():
        exported[unit] += seconds
    assert exported == {"Basics": 39, "Types": 16}
    whole, first_week = ann.get(""), ann.get("?week=1")
    assert table(whole, "//details[1]/table")[1:] == [
        ["Basics", "", "2 of 3", "39 s"],
        ["Types", "", "2 of 2", "16 s"],
    ]
    assert table(first_week, "//details[1]/table")[1:] == [
        ["Basics", "", "2 of 3", "32 s"],
        ["Types", "", "1 of 2", "5 s"],
    ]
    assert (
        tree(whole).get_element_by_id("next").text_content()
        == tree(first_week).get_element_by_id("next").text_content()
    )
