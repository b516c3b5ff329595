import json
import os
from datetime import date

import pytest

from lector.adapters.documents.formats import read_deck
from lector.adapters.documents.images import read_image
from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.rendering import render_deck
from tests.services.moodle import small_pdf


def contents(listing):
    return {deck.key: (deck.fingerprint, deck.path) for deck in listing.decks}


def named(listing, name):
    return next(deck for deck in listing.decks if deck.name == name)


def test_the_recorded_course(moodle, look):
    listing = look()
    assert listing.course.id == f"{moodle.url}/course/view.php?id=2"
    assert (listing.course.title, listing.course.ids) == ("Signal Processing & 信号処理", ("2", "SP101"))
    assert (listing.course.calendar.first_day, listing.course.calendar.last_day) == (date(2026, 12, 25), None)
    assert [(deck.name, deck.ids[0].removeprefix(moodle.url)) for deck in listing.decks] == [
        ("lecture 1 講義.pdf", "/mod/resource/view.php?id=1"),
        ("a.pdf", "/mod/folder/view.php?id=4&file=/a.pdf"),
        ("b.pdf", "/mod/folder/view.php?id=4&file=/week2/b.pdf"),
        ("Textbook.book", "/mod/book/view.php?id=5"),
    ]
    assert listing.decks[0].modified_us == 1798216932_000000
    assert listing.warnings == ()
    assert [read_deck(deck.path).warning for deck in listing.decks] == [None] * 4


def test_only_a_course_in_weeks_gives_its_decks_the_week_of_their_section(moodle, look):
    general, first, *_, last = moodle.sections
    general["modules"], first["modules"], last["modules"] = (
        [moodle.module(5)],
        [moodle.module(1)],
        [moodle.module(4)],
    )
    moodle.course["format"] = "topics"
    assert {deck.week for deck in look().decks} == {None}
    moodle.course["format"] = "weeks"
    assert [deck.week for deck in look().decks] == [None, 1, last["section"], last["section"]]


def test_courses_by_id_by_category_or_all(connect):
    assert [course.number for course in connect(courses=()).courses()] == [2]
    assert [course.number for course in connect(courses=(2,), categories=(1,)).courses()] == [2, 3]
    assert connect(courses=(), categories=(9,)).courses() == []


def test_the_last_day_is_known_without_listing(moodle, connect):
    moodle.course["enddate"] = 1_806_505_200  # Midnight in Tokyo, and still the day before in UTC.
    assert connect().courses()[0].last_day == date(2027, 4, 1)
    assert "core_course_get_contents" not in {request.what for request in moodle.requests}


def test_nothing_unchanged_is_fetched_even_after_a_restart(moodle, look, connect):
    first = look()
    moodle.requests.clear()
    assert look() == first == connect().courses()[0].listing()
    assert "file" not in {request.what for request in moodle.requests}


def test_a_lost_copy_is_fetched_again(look):
    first = look()
    for deck in first.decks:
        deck.path.unlink()
    assert look() == first
    assert first.decks and all(deck.path.exists() for deck in first.decks)


def test_renaming_a_module_changes_its_title_and_downloads_nothing(moodle, look):
    first = look()
    moodle.requests.clear()
    moodle.replay("after_rename.contents")
    renamed = look()
    assert (contents(renamed), renamed.decks[0].title) == (contents(first), "Lecture 1 renamed")
    assert moodle.downloads == []


@pytest.mark.parametrize("module", [1, 4])
def test_a_renamed_file_keeps_its_key(moodle, look, module):
    moodle.put_file(module, "old.pdf", small_pdf("Aliasing"))
    before = named(look(), "old.pdf")
    moodle.module(module)["contents"].pop()
    moodle.put_file(module, "new.pdf", small_pdf("Aliasing"), modified=1_798_400_000)
    moodle.requests.clear()
    after = named(look(), "new.pdf")
    for field in ("key", "fingerprint", "ids", "modified_us"):
        assert getattr(after, field) == getattr(before, field)
    assert moodle.downloads == []


def test_a_new_file_under_a_name_that_was_given_up_is_another_deck(moodle, look):
    moodle.put_file(4, "old.pdf", small_pdf("Aliasing"))
    look()
    moodle.module(4)["contents"].pop()
    moodle.put_file(4, "new.pdf", small_pdf("Aliasing"))
    look()
    moodle.put_file(4, "old.pdf", small_pdf("Windows"))
    assert len(contents(look())) == 6


def test_only_the_replaced_file_is_fetched(moodle, look):
    before = contents(look())
    moodle.requests.clear()
    moodle.replay("after_replace.contents")
    listing = look()
    assert [key for key, content in contents(listing).items() if content != before[key]] == ["1"]
    assert (len(moodle.downloads), listing.decks[0].modified_us) == (1, 1798216992_000000)


def test_a_deleted_deck_goes_and_its_file_a_week_later(moodle, look):
    deleted = look().decks[0]
    moodle.replay("after_delete.contents")
    assert deleted.key not in contents(look())
    assert deleted.path.exists()
    os.utime(deleted.path, (0, 0))
    moodle.put_file(4, "c.pdf", small_pdf("Filters"))
    assert {deck.path.exists() for deck in look().decks} == {True}
    assert not deleted.path.exists()


def test_a_book_has_a_page_for_each_chapter_that_students_see(moodle, look):
    structure = moodle.module(5)["contents"][0]
    first, second = json.loads(structure["content"])
    hidden = {"title": "Answers", "href": "9/index.html", "hidden": "1", "subitems": []}
    structure["content"] = json.dumps([second | {"title": "Q &amp; A", "subitems": [hidden, first]}])
    book = look().decks[-1]
    assert book.page_ids == (2, 1)
    assert [(slide.title, slide.body) for slide in read_deck(book.path).slides] == [
        ("Q & A", "About Sampling."),
        ("Fourier transform", "About Fourier transform."),
    ]


def test_a_book_changes_with_its_text_and_not_with_disguised_addresses(moodle, look):
    moodle.put_chapter(2, '<p><a href="mailto:%61@example.org">&#97;@example.org</a></p>', modified=1)
    first = look().decks[-1].fingerprint
    moodle.put_chapter(2, '<p><a href="mailto:a@%65xample.org">a&#64;&#x65;xample.org</a></p>', modified=2)
    assert look().decks[-1].fingerprint == first
    moodle.requests.clear()
    moodle.put_chapter(2, "<p>Nyquist rate</p>", modified=3)
    assert look().decks[-1].fingerprint != first
    assert len(moodle.downloads) == 1


def test_a_book_keeps_the_images_of_the_chapters_that_students_see(moodle, look):
    contents = moodle.module(5)["contents"]

    def upload(content, modified):
        places = [("/2/", "a b.png"), ("/9/", "key.png"), ("/2/", "key.txt")]
        files = [moodle.put_file(5, name, content, folder=at, modified=modified) for at, name in places]
        gone = files[0] | {"filename": "gone.png", "fileurl": files[0]["fileurl"].replace("a%20b", "gone")}
        moodle.module(5)["contents"] = [*contents, *files, gone]
        book = look().decks[-1]
        assert [read_image(book.path, image) for image in render_deck(book.path).images] == [content]
        return book

    moodle.put_chapter(2, '<p><img src="a%20b.png"><img src="gone.png">Text</p>', modified=1)
    first = upload(b"first", 1)
    assert not list(first.path.parent.glob("key*"))
    moodle.requests.clear()
    assert (look().decks[-1], moodle.downloads) == (first, [])
    second = upload(b"second", 2)
    assert second.images != first.images

    for path in second.path.parent.glob("*.png"):
        os.utime(path, (0, 0))
    moodle.put_file(4, "c.pdf", small_pdf("Filters"))
    look()
    assert [path.read_bytes() for path in second.path.parent.glob("*.png")] == [b"second"]


def test_h5p_activities_need_their_own_function(moodle, look):
    moodle.add_module(7, "h5pactivity")
    package = moodle.put_file(7, "talk.h5p", b"package")
    del moodle.module(7)["contents"]
    assert "mod_h5pactivity_get_h5pactivities_by_courses" in look().warnings[0]
    reply = {"h5pactivities": [{"coursemodule": 7, "package": [package]}]}
    moodle.offer("mod_h5pactivity_get_h5pactivities_by_courses", reply)
    deck = look().decks[-1]
    assert deck.ids == (f"{moodle.url}/mod/h5pactivity/view.php?id=7", f"{moodle.url}/xapi/activity/107")
    assert (deck.path.suffix, deck.path.read_bytes()) == (".h5p", b"package")


def test_a_file_over_the_limit_is_named_and_not_fetched(moodle, connect):
    listing = connect(DeckLimits(max_megabytes=0.0007)).courses()[0].listing()
    assert "b.pdf" in listing.warnings[0] and "max_megabytes" in listing.warnings[0]
    assert len(listing.decks) == 3
    assert moodle.downloads
    assert not any("b.pdf" in address for address in moodle.downloads)


def test_a_file_larger_than_listed_is_cut_off(moodle, connect, tmp_path):
    moodle.put_file(4, "big.pdf", b"x" * 5000)["filesize"] = 10
    listing = connect(DeckLimits(max_megabytes=0.001)).courses()[0].listing()
    assert "over 1,000 bytes for big.pdf" in listing.warnings[0]
    assert not list(tmp_path.rglob("*.part"))


def test_odd_file_names_stay_in_the_courses_folder(moodle, look):
    moodle.put_file(4, "x.pdf", small_pdf("Filters"))["filename"] = "../../" + "長" * 200 + ".PDF"
    assert len({deck.path.parent for deck in look().decks}) == 1


def test_office_files_are_decks_unless_their_export_is_beside_them(moodle, look):
    before = {deck.name for deck in look().decks}
    for name in ("a.docx", "~$c.docx", "c.docx", "b.odp"):
        moodle.put_file(4, name, name.encode())
    assert {deck.name for deck in look().decks} - before == {"c.docx", "b.odp"}


def test_the_roster(moodle, look):
    moodle.replies["core_enrol_get_enrolled_users"][0]["groups"] = [{"id": 1, "name": "R&amp;D"}]
    assert [(m.learner, m.teacher, m.score, m.groups) for m in look().roster] == [
        (f"account {moodle.url} 3", False, 82.5, ("R&D",)),
        (f"account {moodle.url} 4", False, 47, ()),
        (f"account {moodle.url} 5", False, None, ()),
        (f"account {moodle.url} 6", True, None, ()),
    ]
    moodle.requests.clear()
    look()
    assert moodle.requests
    assert not any("enrol" in request.what or "grade" in request.what for request in moodle.requests)
