"""Office files and H5P in the reader: what is hidden in them reaches no student."""

import json
from zipfile import ZipFile

import pypdfium2 as pdfium
import pytest
from sqlalchemy import delete

from lector.adapters.documents import sandbox
from lector.connector.pipeline.slides.preparer import Preparer
from lector.connector.store.schema.reader import deck_files
from lector.scoring.reading.events import DAY
from tests.adapters.documents.office_files import libreoffice, write_docx, write_lecture  # noqa: F401
from tests.connector.web.reading_room import form_token, picture_of, slide_of, view_of, words_of


def all_that_is_shown(browser, view):
    slides = [slide_of(browser, view, page).text for page in range(1, len(view["pages"]) + 1)]
    found = [
        browser.get("search.json", params={"q": word}).text for word in ("answers", "whisper", "quadratic")
    ]
    return " ".join([*slides, *found, *(browser.get(page).text for page in ("", "decks", "decks/1"))]).lower()


def prepare(site):
    preparer = Preparer(site.store, site.settings)
    try:
        return [conversion.result() for conversion in preparer.start().result()]
    finally:
        preparer.close()


def test_without_libreoffice_a_deck_is_text_and_its_hidden_slide_is_skipped(room, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    write_lecture(room.folder / "a.pptx")
    room.site.refresh()
    ann = room.enter()
    view = view_of(ann, page=2)
    assert (view["kind"], view["text_only"], view["start"]) == ("text", True, 3)
    assert view["pages"][1] == {"title": "", "hidden": True}
    assert [one["page"] for one in view["contents"]] == [1, 3, 4]
    assert slide_of(ann, view, 1, ".webp").status_code == 422
    shown = all_that_is_shown(ann, view)
    assert "all about stacks" in shown and "answers" not in shown and "whisper" not in shown


def test_a_changed_pptx_of_an_earlier_release_waits_for_a_refresh(room):
    path = write_lecture(room.folder / "a.pptx")
    room.site.refresh()
    with room.site.store.write() as db:
        db.execute(delete(deck_files))
    path.write_bytes(b"another")
    ann = room.enter()
    assert ann.get("decks/1/1/2.json").status_code == 409 and ann.get("search.json?q=stacks").json() == []


@pytest.mark.slow
@pytest.mark.usefixtures("libreoffice")
def test_a_pptx_is_converted_ahead_and_its_download_has_nothing_hidden(room, monkeypatch):
    write_lecture(room.folder / "a.pptx")
    room.site.refresh()
    ann, teacher = room.enter(), room.enter(None)
    assert len(prepare(room.site)) == 1 and prepare(room.site) == []
    monkeypatch.setattr(sandbox, "write_pdf", None)
    teacher.post("decks/1/download", data={"form_token": form_token(teacher), "allowed": "true"})
    view = view_of(ann)
    assert view["kind"] == "pictures" and view["pages"][1]["hidden"]
    assert picture_of(slide_of(ann, view, 3, ".webp?width=400")).width == 400
    pdf = pdfium.PdfDocument(ann.get("decks/1/download").content)
    shown = all_that_is_shown(ann, view) + "".join(page.get_textpage().get_text_range() for page in pdf)
    assert "All about stacks" in shown and "answers" not in shown.lower() and "whisper" not in shown.lower()


@pytest.mark.slow
@pytest.mark.usefixtures("libreoffice")
def test_a_word_file_is_drawn(room):
    write_docx(room.folder / "a.docx", ["Queues", "Stacks"])
    room.site.refresh()
    ann = room.enter()
    view = view_of(ann)
    assert view["kind"] == "pictures" and "Stacks" in words_of(slide_of(ann, view, 2))


def test_a_replaced_revision_is_kept_for_two_days(room):
    room.pdf("a.pdf", ["Queues"])
    room.site.refresh()
    kept = room.site.settings.data_dir / "revisions"
    prepare(room.site)
    assert not kept.exists()  # Nobody uses this store's pages yet.
    room.link("ann")
    prepare(room.site)
    path = room.pdf("a.pdf", ["Stacks"])
    room.site.refresh()
    now = room.site.store.clock()
    for days, files in ((1, 2), (3, 1)):
        room.site.store.clock = lambda days=days: now + days * DAY
        prepare(room.site)
        assert len(list(kept.iterdir())) == files
    assert next(kept.iterdir()).read_bytes() == path.read_bytes()


def test_no_answer_of_an_h5p_task_is_shown_found_or_a_topic(room):
    tasks = [
        ("H5P.AdvancedText 1.1", {"text": "<h2>Sorting</h2>"}),
        (
            "H5P.Blanks 1.14",
            {"text": "Fill in the gap", "questions": ["<p>Quicksort takes *quadratic* time</p>"]},
        ),
        ("H5P.DragText 1.10", {"textField": "Bubble sort is *quadratic:answers* too"}),
    ]
    elements = [
        {"x": 0, "y": 10 * at, "action": {"library": kind, "params": params}}
        for at, (kind, params) in enumerate(tasks)
    ]
    with ZipFile(room.folder / "a.h5p", "w") as package:
        package.writestr("h5p.json", json.dumps({"mainLibrary": "H5P.CoursePresentation"}))
        package.writestr(
            "content/content.json", json.dumps({"presentation": {"slides": [{"elements": elements}]}})
        )
    room.site.refresh()
    ann, teacher = room.enter(), room.enter(None)
    view = view_of(ann)
    shown = all_that_is_shown(ann, view) + teacher.get("topics").text.lower()
    assert view["kind"] == "html" and "fill in the gap" in shown
    assert "quadratic" not in shown and "answers" not in shown
    allowed = teacher.post("decks/1/download", data={"form_token": form_token(teacher), "allowed": "true"})
    assert (allowed.status_code, ann.get("decks/1/download").status_code) == (422, 403)
    assert "This deck has no PDF to download." in teacher.get("decks").text


@pytest.mark.slow
@pytest.mark.usefixtures("libreoffice")
def test_a_word_file_can_be_uploaded(campus, tmp_path):
    write_docx(tmp_path / "a.docx", ["Queues"])
    reply = campus.submit(campus.picker(), ("file", ("a.docx", (tmp_path / "a.docx").read_bytes())))
    assert reply.status_code == 200
    assert [path.suffix for path in (campus.site.settings.data_dir / "uploads").iterdir()] == [".docx"]
