import json
from pathlib import Path

import pytest

from lector.adapters.documents.formats import CONVERTED_SUFFIXES, SUFFIXES, read_deck
from lector.adapters.documents.limits import DeckLimits
from lector.scoring.slides import Slide

PDF = Path(__file__).parents[3] / "connector/sample/course/05-graphs.pdf"


def test_pdf_joins_wraps_and_drops_the_footer():
    slide = read_deck(PDF).slides[3]
    assert slide.title == "Depth-first search"
    assert "as far as it goes" in slide.body
    assert "lecture 5" not in slide.body


@pytest.mark.parametrize("address", ["a@example.org", "&#97;&#64;example.org"])
def test_book(tmp_path, address):
    path = tmp_path / "a.book"
    path.write_text(json.dumps([{"title": "A", "html": f"<h3>A</h3><p>Ask {address}</p>"}]))
    assert read_deck(path).slides == (Slide("A", "Ask a@example.org"),)


@pytest.mark.parametrize("suffix", [*sorted({*SUFFIXES} - {*CONVERTED_SUFFIXES}), ".ppt", ".odt", ".docx"])
def test_a_corrupt_file_is_named(tmp_path, suffix):
    path = tmp_path / f"bad{suffix}"
    path.write_bytes(b"\xff\x00junk")
    deck = read_deck(path)
    assert not deck.slides and deck.warning.startswith(path.name)


@pytest.mark.parametrize(("limit", "value"), [("max_pages", 2), ("max_megabytes", 0.001)])
def test_limits(limit, value):
    assert limit in read_deck(PDF, DeckLimits(**{limit: value})).warning


def test_a_deck_at_the_page_limit_is_read(tmp_path):
    pages = DeckLimits().max_pages
    (tmp_path / "a.md").write_text("# A\n---\n" * pages)
    assert len(read_deck(tmp_path / "a.md").slides) == pages


def test_a_missing_file_is_named(tmp_path):
    assert read_deck(tmp_path / "gone.pdf").warning.startswith("gone.pdf cannot be opened")
