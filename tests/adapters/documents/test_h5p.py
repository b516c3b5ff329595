import json
from zipfile import ZIP_DEFLATED, ZipFile

from lector.adapters.documents.formats import read_deck
from lector.adapters.documents.limits import DeckLimits
from lector.scoring.slides import Slide


def element(y, library="H5P.AdvancedText 1.1", **params):
    action = {"library": library, "params": params, "metadata": {"title": "Untitled", "license": "U"}}
    return {"x": 3.2, "y": y, "width": 40, "height": 20, "action": action, "solution": ""}


def write(folder, content):
    with ZipFile(folder / "a.h5p", "w", ZIP_DEFLATED) as archive:
        archive.writestr("h5p.json", json.dumps({"mainLibrary": "H5P.CoursePresentation"}))
        archive.writestr("content/content.json", json.dumps(content))
    return folder / "a.h5p"


def test_a_course_presentation(tmp_path):
    quiz = {"question": "<p>Which is first?</p>\n", "answers": [{"text": "<div>Head</div>", "correct": True}]}
    slides = [
        {
            "elements": [
                element(40, text="<ul><li>Push</li><li>Pop</li></ul>"),
                element(4, text="<h2>Stacks</h2>"),
            ]
        },
        {"elements": [element(30, "H5P.Image 1.1", file={"path": "images/a.png"}, alt="A")], "keywords": []},
        {"slideBackgroundSelector": {}},
        {
            "elements": [element(9, "H5P.MultiChoice 1.16", **quiz, l10n={"question": "Question"})],
            "keywords": [{"main": "Queues &amp; lists"}],
        },
        {
            "elements": [
                element(2, text="<p><strong>Binary&nbsp;heaps</strong></p>"),
                element(30, text="Sift"),
            ]
        },
    ]
    assert read_deck(write(tmp_path, {"presentation": {"slides": slides}})).slides == (
        Slide("Stacks", "Push\nPop"),
        Slide("", ""),
        Slide("", ""),
        Slide("Queues & lists", "Which is first?\nHead"),
        Slide("Binary heaps", "Sift"),
    )


def test_other_content_is_named(tmp_path):
    assert "only a Course Presentation" in read_deck(write(tmp_path, {"interactiveVideo": {}})).warning


def test_a_small_file_that_unpacks_past_the_limit(tmp_path):
    path = write(tmp_path, {"padding": " " * 2_000_000})
    assert "max_unpacked" in read_deck(path, DeckLimits(max_megabytes=0.1, max_unpacked_megabytes=1)).warning
