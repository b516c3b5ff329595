"""Text that a file holds only as a picture, or as the wrong characters, is repaired or reported."""

import shutil
from io import BytesIO

import pytest
from PIL import Image, ImageDraw
from pptx import Presentation

from lector.adapters.documents.formats import read_deck
from lector.adapters.documents.limits import DeckLimits, page_list
from lector.scoring.slides import Slide
from tests.adapters.documents.files import BODY, slide, slides, text, write_pdf

NO_OCR = DeckLimits(ocr_languages=())
ENGLISH = DeckLimits(ocr_languages=("eng",))
PICTURE = "q 700 0 0 500 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q\n"
BLANK = Slide("", "")


@pytest.fixture
def tesseract():
    if not shutil.which("tesseract"):
        pytest.skip("needs Tesseract")


@pytest.mark.parametrize(
    ("name", "page", "title", "body"),
    [
        ("ligature-fi-null.pdf", 1, "Classification", "A classifier assigns labels."),
        ("ligature-fi-null.pdf", 2, "Confidence interval", "The confidence interval narrows."),
        (
            "ligature-ti-quartz.pdf",
            1,
            "Partial derivatives",
            "A partial derivative holds one variable fixed.",
        ),
        ("ligature-ti-quartz.pdf", 3, "Activation function", "The activation function is nonlinear."),
        ("vertical-impress.pdf", 1, "枕草子", "清少納言による平安時代の随筆"),
        ("vertical-cmap.pdf", 3, "動的計画法", "部分問題の最適解を再利用する"),
        ("ruby.pdf", 1, "枕草子", "清少納言の随筆である\n古典文学の枕草子を読む"),
    ],
)
def test_words_are_whole(shared, name, page, title, body):
    deck = read_deck(shared / "failing" / name, NO_OCR)
    assert (deck.slides[page - 1], deck.warning) == (Slide(title, body), None)


@pytest.mark.parametrize("stand_in", ["\\(", "\\)", "4", "@", "*", "+", ",", "-", ":", "A", "G"])
def test_any_character_may_stand_for_a_ligature(tmp_path, stand_in):
    body = ["Natural selection changes a population.", "Mutation is the source of genetic variation."]
    broken = [line.replace("ti", stand_in) for line in ["Evolution", *body]]
    assert slides(tmp_path, [slide(broken[0], broken[1:])])[0] == Slide("Evolution", "\n".join(body))


def test_sound_text_is_not_repaired(tmp_path):
    body = ["Call func(on) or print(me) in JavaScript.", "Write to na@ve.org about mRNA, p53 and co-op(s)."]
    assert slides(tmp_path, [slide("Queues"), slide("Calls", body)])[1].body == "\n".join(body)


def test_scans_are_reported_and_their_stamp_is_dropped(shared):
    deck = read_deck(shared / "failing/scan-with-stamp.pdf", NO_OCR)
    assert deck.slides == (BLANK,) * 4
    assert deck.warning.startswith("scan-with-stamp.pdf has no text that can be read on pages 1-4 ")


def test_a_scan_among_slides_is_found_and_a_slide_with_a_photo_is_none(tmp_path):
    pages = [slide("Queues"), PICTURE + text("Made by TinyScan", 530, 8), PICTURE + text("Stacks", 70, 32)]
    deck = read_deck(write_pdf(tmp_path / "a.pdf", pages), DeckLimits(ocr_languages=("absent",)))
    assert deck.slides == (Slide("Queues", "\n".join(BODY)), BLANK, Slide("Stacks", ""))
    assert "on page 2 " in deck.warning and "install Tesseract" in deck.warning


def test_codes_of_characters_are_reported(shared):
    deck = read_deck(shared / "failing/cid-literal.pdf", NO_OCR)
    assert deck.slides == (Slide("Entropy", "Entropy measures uncertainty."), BLANK, BLANK)
    assert "on pages 2, 3 " in deck.warning


def test_a_font_that_numbers_its_letters_is_reported(tmp_path):
    garbled = text("!\"#$%&' #*$+,!- .\"/0$%' 1#2&!$3", 180) + text("4\"#5$%6 &'7!8", 230)
    deck = read_deck(write_pdf(tmp_path / "a.pdf", [slide("Queues"), garbled]), NO_OCR)
    assert deck.slides[1] == BLANK and "on page 2 " in deck.warning


def test_ocr_that_runs_out_of_time_says_so(shared, tesseract):
    deck = read_deck(shared / "failing/scan-with-stamp.pdf", DeckLimits(max_parsing_seconds=1e-6))
    assert "pages 1-4" in deck.warning and "raise max_parsing_seconds" in deck.warning


@pytest.mark.slow
def test_tesseract_reads_scans(shared, tesseract):
    deck = read_deck(shared / "failing/scan-with-stamp.pdf", ENGLISH)
    assert [page.title for page in deck.slides] == [
        "Cell membrane",
        "Mitochondria",
        "Ribosomes",
        "Golgi apparatus",
    ]
    assert (deck.slides[2].body, deck.warning) == ("Ribosomes perform protein synthesis.", None)


@pytest.mark.slow
def test_tesseract_reads_a_slide_that_is_a_picture(tmp_path, tesseract):
    picture, file = Image.new("RGB", (1000, 750), "white"), BytesIO()
    ImageDraw.Draw(picture).text((60, 50), "Binary search", "black", font_size=64)
    picture.save(file, "PNG")
    deck = Presentation()
    deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_picture(file, 0, 0, deck.slide_width)
    deck.save(tmp_path / "a.pptx")
    assert read_deck(tmp_path / "a.pptx", ENGLISH).slides == (Slide("Binary search", ""),)
    assert "on page 1 " in read_deck(tmp_path / "a.pptx", NO_OCR).warning


def test_page_list():
    assert (page_list([4]), page_list([1, 2, 5, 6, 7, 9])) == ("page 4", "pages 1, 2, 5-7, 9")
