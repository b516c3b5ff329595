import pytest

from lector.adapters.documents.formats import read_deck
from lector.scoring.slides import Slide

DECK = "# Queues\n\nFirst in\n\n---\n\n# 木\n\nRoot\n"
SLIDES = (Slide("Queues", "First in"), Slide("木", "Root"))


def read(folder, text, encoding="utf-8"):
    (folder / "a.MD").write_bytes(text.encode(encoding))
    return read_deck(folder / "a.MD")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + DECK,
        DECK.replace("\n", "\r\n"),
        DECK.replace("\n", "\r"),
        DECK.replace("\n", "  \n"),
        DECK.replace("\n\n", "\n"),
        DECK.replace("---", "------"),
        DECK.replace("# Queues", "Queues\n==="),
        DECK.replace("# 木", "#\u3000木"),
        DECK.replace("# 木", "#木"),
        DECK.replace("First in", "- First **in**\n\n<!-- notes\n---\n-->"),
        DECK.replace("Root", "Root ![a tree](tree.png)"),
        f"---\n{DECK}---\n",
        f"---\nmarp: true\nstyle: |\n  h1 {{ color: red }}\n---\n{DECK}",
        f"\ufeff---\r\n# a comment\r\ntheme: plain\r\n---\r\n{DECK}",
    ],
)
def test_spellings_of_one_deck(tmp_path, text):
    assert read(tmp_path, text).slides == SLIDES


@pytest.mark.parametrize("fence", ["```", "~~~"])
def test_a_separator_in_code_splits_nothing(tmp_path, fence):
    assert read(tmp_path, f"# A\n{fence}\nb\n---\n# c\n{fence}\n").slides == (Slide("A", "b\n# c"),)


@pytest.mark.parametrize("blank", ["", "\n", "![](a.png)\n"])
def test_a_blank_slide_keeps_its_page(tmp_path, blank):
    assert read(tmp_path, DECK.replace("---\n", f"---\n{blank}---\n")).slides[1:] == (
        Slide("", ""),
        SLIDES[1],
    )


def test_a_first_slide_is_no_front_matter(tmp_path):
    assert read(tmp_path, f"---\n# A\nNote: b\n---\n{DECK}").slides == (Slide("A", "Note: b"), *SLIDES)


def test_formulas_and_prices(tmp_path):
    assert read(tmp_path, "# $k$-means\nCosts $5 or $6 if $n > 2$ holds").slides == (
        Slide("k-means", "Costs $5 or $6 if … holds"),
    )


@pytest.mark.parametrize("encoding", ["shift_jis", "utf-16"])
def test_another_encoding_is_named(tmp_path, encoding):
    assert read(tmp_path, DECK, encoding).warning == "a.MD is not UTF-8 text; save it as UTF-8"
