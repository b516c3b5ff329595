import json
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from lector.adapters.documents.formats import read_deck
from lector.adapters.documents.images import read_image
from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.rendering import render_deck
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
        Slide("Queues & lists", "Which is first?"),
        Slide("Binary heaps", "Sift"),
    )


@pytest.mark.parametrize(
    ("library", "params", "shown"),
    [
        ("H5P.Blanks 1.14", {"text": "Fill in", "questions": ["It is *secret:secret*"]}, "Fill in"),
        ("H5P.DragText 1.10", {"taskDescription": "Drag", "textField": "*secret*"}, "Drag"),
        ("H5P.MarkTheWords 1.11", {"taskDescription": "Mark", "textField": "a *secret*"}, "Mark"),
        (
            "H5P.MultiChoice 1.16",
            {"question": "Why?", "answers": [{"text": "secret", "tip": "secret"}]},
            "Why?",
        ),
        ("H5P.TrueFalse 1.8", {"question": "So?", "behaviour": {"feedbackOnWrong": "secret"}}, "So?"),
        ("H5P.Summary 1.10", {"intro": "Choose", "summaries": [{"summary": ["secret"]}]}, "Choose"),
        ("H5P.DragQuestion 1.14", {"question": {"task": {"elements": [element(1, text="secret")]}}}, ""),
        ("H5P.Unknown 1.0", {"text": "secret", "question": "secret"}, ""),
        (None, {"text": "secret"}, ""),
    ],
)
def test_no_answer_is_shown(tmp_path, library, params, shown):
    task = element(50, library, **params) | {"solution": "secret"}
    path = write(tmp_path, {"presentation": {"slides": [{"elements": [task]}]}})
    assert read_deck(path).slides == (Slide("", shown),)
    assert render_deck(path).pages == (f'<div class="task">{shown}</div>' if shown else "",)


def test_a_slide_is_rendered_with_the_images_of_its_package(tmp_path):
    elements = [
        element(30, "H5P.Image 1.1", file={"path": "images/a.png#tmp"}, alt="A"),
        element(40, "H5P.Image 1.1", file={"path": "content.json"}, alt="B"),
        element(20, text="<p onclick='x()'>Push</p>"),
    ]
    path = write(
        tmp_path, {"presentation": {"slides": [{"elements": elements, "keywords": [{"main": "T"}]}]}}
    )
    with ZipFile(path, "a") as archive:
        archive.writestr("content/images/a.png", "picture")
    deck = render_deck(path)
    assert deck.pages == ('<h2>T</h2><div><p>Push</p></div><p><img data-image="0" alt="A"></p><p>B</p>',)
    assert [read_image(path, image) for image in deck.images] == [b"picture"]


def test_other_content_is_named(tmp_path):
    assert "only a Course Presentation" in read_deck(write(tmp_path, {"interactiveVideo": {}})).warning


def test_a_small_file_that_unpacks_past_the_limit(tmp_path):
    path = write(tmp_path, {"padding": " " * 2_000_000})
    assert "max_unpacked" in read_deck(path, DeckLimits(max_megabytes=0.1, max_unpacked_megabytes=1)).warning
