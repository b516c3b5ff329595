import csv
import sys

import pytest

from lector.connector.cli.main import main

LECTURES = (
    "# Array\nAn array has an index.\n---\n# Array\nThe length of an array.",
    "# Heap\nA heap is an array.\n---\n# Heap\nThe root of a heap.",
    "# Compiler\nA compiler.",
)


@pytest.fixture
def lector(tmp_path, monkeypatch, capsys):
    (tmp_path / "course").mkdir()
    for number, text in enumerate(LECTURES, 1):
        (tmp_path / "course" / f"{number}.md").write_text(text)
    (tmp_path / "pairs.csv").write_text("id1,id2,weight\na,b,5\na,c,2\n")
    (tmp_path / "labels.csv").write_text("id,label\na,array\nb,heap\nc,stack\nd,colour\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LECTOR_MODEL__METHOD", "titles")
    monkeypatch.setenv("LECTOR_CACHE_DIR", str(tmp_path / "cache"))

    def run(line):
        monkeypatch.setattr(sys, "argv", ["lector", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        return stop.value.code, list(csv.reader(out.lower().splitlines())), err

    return run


def test_a_course_gives_csv_and_a_picture(lector, tmp_path):
    code, (header, *rows), _ = lector("prerequisites course --picture graph.svg")
    assert (code, header) == (0, ["prerequisite", "topic", "score"])
    order = [row[:2] for row in rows]
    assert ["heap", "array"] not in order
    assert {"array", "heap"} <= {name for row in order for name in row}
    assert (tmp_path / "graph.svg").read_text().count(" builds on ") == len(rows) + 1


@pytest.mark.parametrize("method", ["breadth", "poincare"])
def test_a_ready_graph_gives_every_ordered_pair_by_id(lector, method):
    code, (_, *rows), _ = lector(
        f"prerequisites --cooccurrences pairs.csv --labels labels.csv --method {method}"
    )
    assert code == 0
    assert sorted(a + b for a, b, _ in rows) == [a + b for a in "abcd" for b in "abcd" if a != b]
    assert {"a", "b"} == set(rows[0][:2])


def test_upcoming_knows_only_the_first_lectures(lector):
    code, (header, *rows), _ = lector("upcoming course --after 2")
    assert (code, header) == (0, ["topic", "score", "last_lecture", "mentions"])
    assert {row[0] for row in rows[:2]} == {"array", "heap"}
    assert "compiler" not in {row[0] for row in rows}


def test_themes_say_whether_they_continue(lector):
    code, (header, *rows), _ = lector("upcoming course --themes --top 3")
    assert (code, header, len(rows)) == (0, ["theme", "correlation", "continues"], 3)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("prerequisites", "either a course folder"),
        ("prerequisites course --cooccurrences pairs.csv", "either a course folder"),
        ("prerequisites course --labels labels.csv", "either a course folder"),
        ("prerequisites course --method euclid", "breadth, poincare"),
        ("prerequisites course --picture pairs.csv", "ends in .svg"),
        ("prerequisites course --picture nowhere/graph.svg", "does not exist"),
        ("upcoming course --after 4", "lectures 1 to 3"),
        ("upcoming course --after 2 --method guess", "recency"),
        ("upcoming course --themes --method recency", "--themes goes with"),
    ],
)
def test_a_wrong_call_exits_2_and_says_why(lector, line, message):
    code, rows, err = lector(line)
    assert (code, rows) == (2, [])
    assert message in err
