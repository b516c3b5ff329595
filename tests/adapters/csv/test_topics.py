import pytest

from lector.adapters.csv.topics import read_slide_labels, read_topic_list
from lector.scoring.errors import LectorError, UsageError
from tests.scoring.topics.small import deck


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "list").write_bytes(text.encode(encoding))
        return tmp_path / "list"

    return save


@pytest.mark.parametrize(
    "text",
    [
        "hash table | map\nC#\n",
        "\ufeffhash table|map\r\n\r\n  C#  ",
        "# Week 1\nhash\u00a0 table ｜ map |\n---\nC#",
    ],
)
def test_a_list_as_people_type_it(saved, text):
    assert read_topic_list(saved(text)) == [["hash table", "map"], ["C#"]]


def test_a_repeated_topic_gathers_its_spellings(saved):
    assert read_topic_list(saved("heap\nHeaps | pile")) == [["heap", "Heaps", "pile"]]


def test_another_encoding_must_be_named(saved):
    with pytest.raises(UsageError, match="--encoding"):
        read_topic_list(saved("乱数", "cp932"))
    assert read_topic_list(saved("乱数", "cp932"), "cp932") == [["乱数"]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("\n# none\n", "names no topic"), ("heap\n" + "x" * 201, "line 2"), ("heap\n" * 300_000, "over 1 MiB")],
    ids=["empty", "long line", "large"],
)
def test_what_is_no_list_is_refused(saved, text, cause):
    with pytest.raises(UsageError, match=cause):
        read_topic_list(saved(text))


def test_labels_name_a_deck_loosely_and_a_dash_is_no_topic(saved):
    text = "Material;Page;Topic\ndeck.md;1;heap | pile\nDECK;1.0;stack\ndeck;1;stack\ndeck;2;-\n"
    assert read_slide_labels(saved(text), [deck("a", "b")]) == {(0, 1): [["heap", "pile"], ["stack"]]}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("other.md,1,heap", "line 2: 'other.md' is not one of deck.md"),
        ("deck.md,0,heap", "has pages 1 to 2"),
        ("deck.md,3,heap", "has pages 1 to 2"),
        ("deck.md,1,-", "no slide a topic"),
    ],
)
def test_a_label_that_fits_no_slide_is_refused(saved, row, cause):
    with pytest.raises(LectorError, match=cause):
        read_slide_labels(saved(f"material,page,topic\n{row}\n"), [deck("a", "b")])
