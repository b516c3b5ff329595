import hashlib
import re

import pytest

from lector.connector.access.signing_keys import revoke_everything
from lector.connector.pipeline import uploads
from lector.connector.web import upload_form
from tests.connector.web.activities import campus_of, choices, field, slides
from tests.services.moodle import small_pdf
from tests.services.platform import member

pytestmark = pytest.mark.slow

WEEK_1 = slides("Week 1.md", "Agents", "Environments")
SOLUTIONS = slides("solutions.md", "Answers")


def stored_files(campus):
    return sorted(path.name for path in (campus.site.settings.data_dir / "uploads").glob("*"))


def test_moodles_recorded_launches_lead_from_nothing_to_a_deck_and_its_copy(site, recorded_platform):
    with campus_of(site, recorded_platform) as campus:
        picker = campus.replay("06-deep-linking-request")
        assert "Artificial Intelligence 2026" in picker.text
        items = campus.select(picker, WEEK_1, SOLUTIONS, chosen=["course"])
        assert [title for title, _ in items] == ["Reading overview", "Week 1", "solutions"]
        assert items[0][1] == {}
        link = items[1][1]

        waiting = campus.replay("05-launch-student", **link)
        assert (waiting.status_code, waiting.headers["refresh"]) == (202, "3")
        assert "being prepared" in waiting.text
        campus.refresh()
        assert "Environments" in waiting.browser.get(str(waiting.url)).text
        assert "Environments" in campus.replay("04-launch-teacher", **link).text

        copy = campus.replay("12-launch-in-restored-course", **link)
        campus.refresh()
        assert "Environments" in copy.browser.get(str(copy.url)).text
        assert campus.course(3).title == "Artificial Intelligence 2027"
        assert {one.ids for one in campus.decks(2)}.isdisjoint(one.ids for one in campus.decks(3))

        assert campus.change_upload(3, "replace", slides("new.md", "Planning")).status_code == 200
        campus.change_upload(2, "remove", key=campus.decks(2)[1].key)
        campus.refresh()
        assert "Planning" in campus.replay("12-launch-in-restored-course", **link).text
        assert "Environments" in campus.replay("05-launch-student", **link).text
        assert len(stored_files(campus)) == 3
        campus.refresh()
        assert campus.decks(3)[0].title == "Read: Week 1 Agents"


def test_a_launch_grants_its_deck_alone_and_only_to_that_sign_in(campus):
    link, _ = campus.upload(WEEK_1, SOLUTIONS)
    granted, other = (deck.number for deck in campus.decks(2))
    student = campus.launch("4,Learner,2", **link)
    decks = str(student.url).rpartition("/")[0]
    assert str(student.url) == f"{decks}/{granted}"
    assert student.browser.get(f"{decks}/{other}").status_code == 404
    listed = student.browser.get(decks).text
    assert ("Week 1" in listed, "solutions" in listed, "Withheld" in listed) == (True, False, False)

    opening = str(student.history[-1].url)
    for hint in ("5,Learner,2", "4,Learner,2"):
        elsewhere = campus.launch(hint).browser
        assert (elsewhere.get(opening).status_code, elsewhere.get(str(student.url)).status_code) == (401, 404)


def test_a_link_outlasts_revocation_and_works_only_in_its_course_and_copies(campus):
    (link,) = campus.upload(WEEK_1)
    revoke_everything(campus.site.store)
    assert "Agents" in campus.launch("4,Learner,2", **link).text
    for hint, deck in (("3,Instructor,9", link["deck"]), ("4,Learner,2", link["deck"][:-2] + "é")):
        page = campus.launch(hint, deck=deck)
        assert (page.status_code, "made for another course" in page.text) == (403, True)


def test_ancestry_is_remembered_when_moodle_forgets_it(campus):
    (link,) = campus.upload(WEEK_1)
    campus.launch("3,Instructor,7", history="2")
    assert campus.launch("4,Learner,8", history="7", **link).status_code == 202
    campus.refresh()
    assert "Agents" in campus.launch("4,Learner,8", history="", **link).text


def test_an_upload_made_after_the_copy_reaches_it_by_its_link_but_a_removed_one_stays_removed(campus):
    (old,) = campus.upload(WEEK_1)
    campus.launch("3,Instructor,7", history="2")
    (new,) = campus.upload(SOLUTIONS)
    campus.change_upload(7, "remove")
    assert "were removed" in campus.launch("4,Learner,7", history="2", **old).text
    campus.launch("4,Learner,7", history="2", **new)
    campus.refresh()
    assert [deck.title for deck in campus.decks(7)] == ["solutions"]


def test_replacing_makes_a_revision_and_removing_deletes_the_file(campus):
    (link,) = campus.upload(WEEK_1)
    (before,) = campus.decks(2)
    pdf = small_pdf("Agents", "Search")
    page = campus.change_upload(2, "replace", ("file", ("../../v2.PDF", pdf)))
    assert "being prepared" in page.text
    campus.refresh()
    (after,) = campus.decks(2)
    assert (after.number, after.ids, after.title, after.name) == (
        before.number,
        before.ids,
        "Week 1",
        "v2.PDF",
    )
    assert stored_files(campus) == [f"{hashlib.sha256(pdf).hexdigest()}.pdf"]
    assert "Search" in campus.launch("4,Learner,2", **link).text

    campus.change_upload(2, "remove")
    assert campus.launch("4,Learner,2", **link).status_code == 404
    campus.refresh()
    assert (campus.decks(2), stored_files(campus)) == ([], [])


def test_two_uploads_of_one_name_are_read_as_two_decks(campus):
    links = campus.upload(slides("slides.md", "Agents"), slides("slides.md", "Logic"))
    for link, seconds in zip(links, (8, 4), strict=True):
        page = campus.launch("4,Learner,2", **link)
        ticket = re.search(r'"ticket": "([^"]+)"', page.text)[1]
        start = campus.site.store.clock() // 1000 - 2500 * seconds
        actions = [{"kind": "open", "at": start}, {"kind": "close", "at": start + 1000 * seconds, "left": 1}]
        home = str(page.url).partition("decks")[0]
        assert page.browser.post(f"{home}reading", json={"ticket": ticket, "actions": actions}).is_success
    campus.site.derive()
    by_topic = {key[1]: seconds for key, seconds in campus.site.topic_times().items()}
    assert by_topic == {"Agents": 8, "Logic": 4}


def test_a_bad_file_is_refused_with_its_cause_and_nothing_is_kept(campus, monkeypatch):
    picker = campus.picker()
    page = campus.submit(picker, WEEK_1, ("file", ("<b>broken.pdf", b"not a pdf")), chosen=["course"])
    assert (page.status_code, "&lt;b&gt;broken.pdf " in page.text) == (400, True)
    assert 'value="course" checked' in page.text
    assert "does not read" in campus.submit(picker, ("file", ("old.epub", b"x"))).text
    assert "Nothing was chosen" in campus.submit(picker).text
    assert "no longer in the course" in campus.submit(picker, chosen=["deck:17"]).text
    monkeypatch.setattr(uploads, "MOST_UPLOADS", 1)
    assert campus.submit(picker, WEEK_1, SOLUTIONS).status_code == 400
    campus.restart(decks={"max_pages": 1})
    assert "Week 1.md has 2 pages" in campus.submit(campus.picker(), WEEK_1).text
    assert (stored_files(campus), list(choices(campus.picker()).values())) == ([], ["course"])


def test_a_form_sent_twice_uploads_once_and_a_single_place_takes_one_choice(campus):
    picker = campus.picker(accept_multiple=False)
    assert ('type="radio"' in picker.text, " multiple" in picker.text) == (True, False)
    assert "Only one thing" in campus.submit(picker, WEEK_1, chosen=["course"]).text
    assert campus.select(picker, WEEK_1) == campus.select(picker, WEEK_1)
    assert len(choices(campus.picker())) == 2


def test_only_an_upload_may_be_large_and_only_up_to_the_deck_limit(campus):
    campus.restart(decks={"max_megabytes": 0.2})
    picker, read = campus.picker(), []
    assert campus.select(picker, ("file", ("big.pdf", small_pdf("Agents").ljust(190_000, b"\n"))))
    topics = str(picker.url).replace("select", "topics")
    assert picker.browser.post(topics, data={"phrase": "x" * 70_000}).status_code == 413

    def body():
        read.append(True)
        yield b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.md"\r\n\r\n' + b"x" * 300_000

    def send(browser, **headers):
        headers["Content-Type"] = "multipart/form-data; boundary=b"
        return browser.post(str(picker.url), content=body(), headers=headers)

    page = send(picker.browser, **{"Content-Length": "300100"})
    assert (page.status_code, "files are too large" in page.text) == (413, True)
    assert (send(campus.browser()).status_code, send(campus.launch("4,Learner,2").browser).status_code) == (
        401,
        403,
    )
    assert not read
    assert send(picker.browser).status_code == 413


def test_uploading_needs_our_form_and_is_limited_in_rate(campus, monkeypatch):
    picker = campus.picker()
    monkeypatch.setattr(upload_form, "FORMS_PER_MINUTE", 2)
    assert picker.browser.post(str(picker.url), files=[WEEK_1]).status_code == 403
    assert [campus.submit(picker).status_code for _ in range(2)] == [400, 429]


def test_a_non_editing_teacher_changes_no_upload(campus):
    campus.platform.rosters["2"] = [member("3", "Instructor"), member("7")]
    campus.launch("3,Instructor,2", claims=campus.platform.roster_claim(2))
    campus.upload(WEEK_1)
    home = campus.launch("7,Instructor,2", claims=campus.platform.roster_claim(2), groups="")
    data = {"form_token": field(home, "form_token"), "key": campus.decks(2)[0].key}
    replies = [home.browser.get(f"{home.url}uploads")]
    replies += [home.browser.post(f"{home.url}uploads/{one}", data=data) for one in ("replace", "remove")]
    assert [reply.status_code for reply in replies] == [403] * 3


def folder_course(campus, number, decks):
    for name, title in decks.items():
        campus.site.deck(name, [title], course=str(number))
    campus.site.describe(f'id = "{campus.platform.url}/course/view.php?id={number}"', course=str(number))
    campus.restart(materials={"roots": [campus.site.courses]})
    campus.refresh()


def test_uploads_join_a_folder_and_leave_its_decks_open(campus):
    folder_course(campus, 2, {"a.md": "Recursion"})
    campus.upload(WEEK_1)
    assert [(deck.name, deck.withheld) for deck in campus.decks(2)] == [("a.md", False), ("Week 1.md", True)]


@pytest.mark.parametrize(("copied", "shown"), [("a.md", "Revised"), ("b.md", "not found in this copy")])
def test_a_link_finds_the_copys_deck_in_the_same_place_or_none(campus, copied, shown):
    folder_course(campus, 2, {"a.md": "Recursion", "b.md": "Answers"})
    picker = campus.picker()
    ((_, link),) = campus.select(picker, chosen=[choices(picker)["a.md 1 slide"]])
    folder_course(campus, 7, {copied: "Revised"})
    campus.launch("3,Instructor,7", history="2")
    campus.refresh()
    assert shown in campus.launch("4,Learner,7", history="2", **link).text
