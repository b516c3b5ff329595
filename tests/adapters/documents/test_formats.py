import json
import os
from pathlib import Path
from zipfile import ZipFile

import pytest

from lector.adapters.documents.formats import SUFFIXES, read_deck
from lector.adapters.documents.isolated import read_decks
from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.pictures import page_picture
from lector.adapters.documents.text import clean
from lector.scoring.slides import Slide

PDF = Path(__file__).parents[3] / "connector/sample/course/05-graphs.pdf"


def test_pdf_joins_wraps_and_drops_the_footer():
    slide = read_deck(PDF).slides[3]
    assert slide.title == "Depth-first search"
    assert "as far as it goes" in slide.body
    assert "lecture 5" not in slide.body
    assert int.from_bytes(page_picture(PDF, 1, 320)[16:20]) == 320


def test_pptx_titles_by_layout_and_hidden_slides(shared):
    slides = read_deck(shared / "courses/ja-git-pptx/materials/04-basics.pptx").slides
    assert slides[1].title == "今回の目標"
    assert "大学" not in slides[0].body
    assert len(read_deck(shared / "courses/en-data-mining-pptx/materials/01-exploration.pptx").slides) == 36


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_markdown(tmp_path, newline):
    path = tmp_path / "a.MD"
    path.write_text(
        "\ufeff---\nmarp: true\n---\n# A\nb\n---\n# C\n```\nd\n---\n```\n", "utf-8", newline=newline
    )
    assert read_deck(path).slides == (Slide("A", "b"), Slide("C", "d"))


@pytest.mark.parametrize("address", ["a@example.org", "&#97;&#64;example.org"])
def test_book(tmp_path, address):
    path = tmp_path / "a.book"
    path.write_text(json.dumps([{"title": "A", "html": f"<h3>A</h3><p>Ask {address}</p>"}]))
    assert read_deck(path).slides == (Slide("A", "Ask a@example.org"),)


def test_h5p(tmp_path):
    path = tmp_path / "a.h5p"
    slides = [{"elements": [{"y": 1, "action": {"params": {"text": "<h2>A</h2><p>b</p>"}}}]}, {}]
    with ZipFile(path, "w") as archive:
        archive.writestr("content/content.json", json.dumps({"presentation": {"slides": slides}}))
    assert read_deck(path).slides == (Slide("A", "b"), Slide("", ""))
    assert "max_unpacked" in read_deck(path, DeckLimits(max_unpacked_megabytes=1e-6)).warning


@pytest.mark.parametrize(("raw", "text"), [("⻑さ", "長さ"), ("２ 進数", "2進数"), ("a 𝑃𝑃 b", "a … b")])
def test_clean(raw, text):
    assert clean(raw) == text


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_corrupt_file_is_named(tmp_path, suffix):
    path = tmp_path / f"bad{suffix}"
    path.write_bytes(b"\xff\x00junk")
    deck = read_deck(path)
    assert not deck.slides and deck.warning.startswith(path.name)


@pytest.mark.parametrize(("limit", "value"), [("max_pages", 2), ("max_megabytes", 0.001)])
def test_limits(limit, value):
    assert limit in read_deck(PDF, DeckLimits(**{limit: value})).warning


def test_a_hung_parser_costs_one_deck(tmp_path):
    os.mkfifo(tmp_path / "hangs.md")
    (tmp_path / "good.md").write_text("# A")
    hung, good = read_decks([tmp_path / "hangs.md", tmp_path / "good.md"], DeckLimits(max_parsing_seconds=3))
    assert "max_parsing_seconds" in hung.warning
    assert good.slides == (Slide("A", ""),)
