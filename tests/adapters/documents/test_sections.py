"""The sections that a file marks."""

import csv

import pytest

from lector.adapters.documents.formats import read_deck
from lector.scoring.units.frames import frames_of
from lector.scoring.units.marks import authors_starts
from tests.adapters.documents.files import slide, text, write_pdf


@pytest.mark.parametrize(
    ("course", "name", "mark"),
    [
        ("en-data-mining-pptx", "01-exploration.pptx", "contents"),
        ("de-morphology", "04-derivation-konversion.pdf", "contents"),
        ("de-morphology", "04-derivation-konversion.pdf", "divider"),
        ("en-audio-analysis", "05-onsets.pdf", "header"),
    ],
)
def test_each_kind_of_mark_gives_the_authors_sections(shared, course, name, mark):
    deck = read_deck(shared / "courses" / course / "materials" / name)
    rows = csv.DictReader((shared / "courses" / course / "outline.csv").read_text().splitlines())
    _, *later = (int(row["first_page"]) for row in rows if row["material"] == name)
    marked = [section for section in deck.sections if section.mark == mark]
    assert list(authors_starts(marked, frames_of(deck.slides))) == [1, *later]


def test_a_divider_shows_a_large_title_and_no_sentence(tmp_path):
    pages = [
        slide("Lists"),
        text("Trees", 280, 36),
        slide("Roots"),
        text("Trees grow.", 280, 36),
        slide("Leaves"),
    ]
    (section,) = read_deck(write_pdf(tmp_path / "deck.pdf", pages)).sections
    assert (section.page, section.name, section.mark) == (2, "Trees", "divider")


def test_a_higher_heading_starts_a_section_of_a_markdown_deck(tmp_path):
    pages = [
        "# Course",
        "# Lists\nText",
        "## Stacks\nText",
        "## Queues\nText",
        "# Trees\nText",
        "## Roots\nText",
    ]
    (tmp_path / "deck.md").write_text("\n\n---\n\n".join(pages))
    sections = read_deck(tmp_path / "deck.md").sections
    assert [(section.page, section.name) for section in sections] == [(2, "Lists"), (5, "Trees")]
