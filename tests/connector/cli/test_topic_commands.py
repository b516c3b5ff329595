"""`topics`, `matrix`, `explain`, `evaluate` and `finetune`."""

import csv
import json
import subprocess
import sys
from collections import Counter

import pytest

from lector.connector.cli.main import main

DECKS = {
    "2-stacks.md": "# Stack\nA stack has a top.\n---\n![](picture.png)\n",
    "10-heaps.md": "# Binary heap\nA binary heap is a tree.\n"
    "---\n# Heapsort\nHeapsort empties a binary heap.",
}


@pytest.fixture
def lector(tmp_path, monkeypatch, capsys):
    (tmp_path / "course").mkdir()
    for name, text in DECKS.items():
        (tmp_path / "course" / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LECTOR_CACHE_DIR", str(tmp_path / "cache"))

    def run(line, *more, code=0):
        """Standard output, or standard error for a failure."""
        monkeypatch.setattr(sys, "argv", ["lector", *line.split(), *map(str, more)])
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        assert stop.value.code == code, err
        return err if code else out

    return run


def rows(text):
    return list(csv.DictReader(text.splitlines()))


@pytest.mark.parametrize("command", ["matrix course", "process course events.jsonl --db x.db"])
def test_an_unsupported_language_gets_a_warning(lector, tmp_path, monkeypatch, capsys, command):
    (tmp_path / "course" / "3-cells.md").write_text(
        "# 세포막의 구조\n세포막은 인지질 이중층으로 이루어져 있다."
    )
    (tmp_path / "events.jsonl").touch()
    monkeypatch.setattr(sys, "argv", ["lector", *command.split(), "--method", "titles"])
    with pytest.raises(SystemExit):
        main()
    assert "The language of 3-cells.md is not supported" in capsys.readouterr().err


def test_topics_as_json_and_csv(lector):
    listed = json.loads(lector("topics course --method tfidf --top 2 --json"))
    assert len(listed) == 2 and listed[0]["score"] >= listed[1]["score"]
    as_text = [{"topic": item["topic"], "score": str(item["score"])} for item in listed]
    assert rows(lector("topics course --method tfidf --top 2")) == as_text


@pytest.mark.slow
def test_the_matrix_has_decks_in_natural_order_and_no_row_for_a_picture(lector):
    totals = Counter()
    for row in rows(lector("matrix course")):
        totals[row["material"], row["page"]] += float(row["weight"])
    assert list(totals) == [("2-stacks.md", "1"), ("10-heaps.md", "1"), ("10-heaps.md", "2")]
    assert list(totals.values()) == pytest.approx([1, 1, 1])


@pytest.mark.slow
def test_a_file_fixes_the_topics_and_a_formula_stays_text(lector, tmp_path):
    (tmp_path / "topics.txt").write_text("=LIFO | stacks\nqueue\n")
    assert (
        lector("matrix course --topics topics.txt")
        == "material,page,topic,weight\n2-stacks.md,1,'=LIFO,1.0\n"
    )


def test_the_teacher_pins_hides_and_merges_in_the_course_file(lector, tmp_path):
    choices = (
        '[topics]\npin = ["top"]\nhide = ["stack", "tree"]\nmerge = [["Heaps", "binary heap", "heapsort"]]'
    )
    (tmp_path / "course" / "course.toml").write_text(choices)
    assert [row["topic"] for row in rows(lector("topics course --method titles"))] == ["top", "Heaps"]


@pytest.mark.slow
def test_explain_gives_the_rows_of_the_matrix_with_reasons(lector):
    explained = rows(lector("explain course 10-heaps 2"))
    in_matrix = [row for row in rows(lector("matrix course")) if row["page"] == "2"]
    assert [(r["topic"], r["weight"]) for r in explained] == [(r["topic"], r["weight"]) for r in in_matrix]
    assert ["in the title +" in row["reasons"] for row in explained if row["topic"] == "Heapsort"] == [True]


@pytest.mark.slow
def test_evaluate_on_a_teachers_own_keywords_and_labels(lector, tmp_path):
    (tmp_path / "syllabus.txt").write_text("stacks\nheapsort\ngraph\n")
    (tmp_path / "labels.csv").write_text("material,page,topic\n2-stacks.md,1,stack\n")
    (row,) = rows(lector("evaluate course --method titles --keywords syllabus.txt"))
    assert (row["F@5"], row["F@15"], row["slide F@3"]) == ("50.0", "22.2", "")
    table = rows(lector("evaluate course --labels labels.csv"))
    assert {"importance", "similarity", "attentionrank"} < {row["method"] for row in table}
    assert (table[0]["method"], table[0]["F@15"], table[0]["slide F@3"]) == ("lector", "", "50.0")


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        ("topics course --method bert", 2, "'bert' is not one of lector, paper"),
        ("topics .", 1, "did you mean course?"),
        ("explain course 3-queues 1", 2, "not one of 2-stacks.md, 10-heaps.md"),
        ("explain course 2-stacks.md 3", 2, "has 2 pages"),
        ("evaluate course", 2, "Give --keywords or --labels"),
        ("finetune course --out course", 2, "not an empty folder"),
    ],
)
def test_a_wrong_call_gets_its_cause(lector, line, code, cause):
    assert cause in lector(line, code=code)


@pytest.mark.slow
def test_counting_methods_and_a_warm_cache_need_no_torch(lector):
    lector("topics course")
    script = """
import sys
from lector.connector.library import matrix
for method in ("titles", "tfidf", "binary", "lector"):
    assert len(matrix("course", method=method))
    assert "torch" not in sys.modules, method
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.slow
def test_a_fine_tuned_folder_serves_as_the_model(lector, monkeypatch):
    """The published method shows it, because its ranking rests on the encoder."""
    before = rows(lector("topics course --method paper"))
    assert [row["epoch"] for row in rows(lector("finetune course --out tuned --epochs 2"))] == ["1", "2"]
    monkeypatch.setenv("LECTOR_MODEL__NAME", "tuned")
    after = rows(lector("topics course --method paper"))
    assert after != before and {row["topic"] for row in after} == {row["topic"] for row in before}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["en-data-mining-pptx", "ja-git-pptx"])
def test_the_default_beats_the_count_of_titles_on_a_real_course(lector, shared, name):
    ours, titles = rows(lector("evaluate --method lector,titles", shared / "courses" / name))
    assert float(ours["slide F@3"]) > max(40, float(titles["slide F@3"]))
    assert float(ours["F@15"]) >= 35
    assert float(ours["mean F"]) > float(titles["mean F"])


def test_the_outline_follows_course_toml(lector, tmp_path):
    choices = '[[decks."10-heaps.md".units]]\nstart = "heapsort"\nname = "=Sorting, fast"\n'
    (tmp_path / "course/course.toml").write_text(choices)
    assert lector("outline course --method titles").splitlines() == [
        "material,first_page,last_page,unit",
        "2-stacks.md,1,2,Stack",
        "10-heaps.md,1,1,Binary heap",
        '10-heaps.md,2,2,"\'=Sorting, fast"',
    ]
