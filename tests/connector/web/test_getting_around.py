"""Search, continuing where one stopped, addresses of slides, and downloads, over HTTP."""

from sqlalchemy import func, select, update

from lector.connector.admin.erasure import forget
from lector.connector.admin.retention import purge
from lector.connector.store.confirmed_time import confirm_clock
from lector.connector.store.schema.courses import decks
from lector.connector.store.schema.reader import downloads, last_slides
from lector.scoring.reading.events import DAY
from tests.connector.site import HOME
from tests.connector.web.reading_room import form_token, view_of

TITLES = ["Queues", "Stacks", "Heaps", "Tries"]


def turn(browser, view, shown, later_ms=0):
    action = {"kind": "turn", "at": view["now"] + later_ms, "left": 1, "shown": shown}
    assert (
        browser.post("reading", json={"ticket": view["ticket"], "actions": [action]}).json()["recorded"] == 1
    )


def allow(teacher, allowed="true"):
    return teacher.post("decks/1/download", data={"form_token": form_token(teacher), "allowed": allowed})


def found(browser, query):
    return [(hit["deck"], hit["page"]) for hit in browser.get("search.json", params={"q": query}).json()]


def test_search_ignores_case_and_width_and_keeps_to_open_decks(room):
    text = "# Maße\nDie Straße und ein Stack `<b>`\n\n---\n\n# Stack\nスタックは後入れ先出し"
    (room.folder / "a.md").write_text(text, encoding="utf-8")
    room.site.deck("b.md", ["Stack exam"])
    room.site.refresh()
    with room.site.store.write() as db:
        db.execute(update(decks).filter_by(name="b.md").values(withheld=True))
    ann = room.enter()
    assert found(ann, "\uff33\uff34ack") == [(1, 2), (1, 1)]
    assert found(room.enter(None), "exam") == [(2, 1)]
    assert found(ann, "ｽﾀｯｸ\u3000先出し") == [(1, 2)]
    assert [found(ann, query) for query in ("", " ", "exam", "%", ".*", "stack nothing", "\0")] == [[]] * 7
    assert ann.get("search.json?q=strasse").json()[0]["url"] == "/student/1/decks/1?page=1"
    assert "Die Straße <mark>und</mark> ein" in ann.get("search?q=UND").text
    page = ann.get("search", params={"q": "<b>"}).text
    assert "<mark>&lt;b&gt;</mark>" in page and "<b>" not in page
    assert ann.get("search", params={"q": "a" * 201}).status_code == 400
    assert [ann.get(f"decks/2{path}").status_code for path in ("", "/1/1.json", "/revision")] == [404] * 3


def test_search_gives_fifty_slides_at_most(room):
    room.site.deck("a.md", [f"Queue {number}" for number in range(500)])
    room.site.refresh()
    ann = room.enter()
    assert len(found(ann, "queue")) == 50 and "the first 50 of 500 slides" in ann.get("search?q=queue").text


def test_another_device_continues_at_the_same_slide_in_a_new_revision(room_on_each_database):
    room = room_on_each_database
    room.pdf("a.pdf", TITLES)
    room.site.refresh()
    laptop, phone = room.enter(), room.enter()
    view = view_of(laptop)
    assert (view["start"], view["resumed"]) == (1, False)
    turn(laptop, view, 3, later_ms=2)
    turn(laptop, view, 2, later_ms=1)  # It arrives late.
    assert (view_of(phone)["start"], view_of(phone)["resumed"]) == (3, True)
    assert (view_of(phone, page=2)["start"], view_of(room.enter("bob"))["start"]) == (2, 1)
    for titles, page in ((["Graphs", "Trees", *TITLES], 5), (["Queues", "Stacks", "Tries"], 2)):
        room.pdf("a.pdf", titles)
        room.site.refresh()
        assert view_of(phone)["start"] == page


def test_an_address_leads_to_its_slide_through_a_sign_in(room):
    room.pdf("a.pdf", TITLES)
    room.site.refresh()
    browser = room.browser()
    assert browser.get("/student/1/decks/1?page=3").status_code == 401
    assert str(browser.get(room.link("ann")).url).endswith("/student/1/decks/1?page=3")
    assert str(browser.get(room.link("ann")).url).endswith("/student/1/")


def test_a_download_needs_the_teacher_and_is_recorded_without_reading_time(room_on_each_database):
    room = room_on_each_database
    room.pdf("講義 1.pdf", TITLES)
    room.site.refresh()
    ann, teacher = room.enter(), room.enter(None)
    assert (ann.get("decks/1/download").status_code, allow(ann).status_code) == (403, 403)
    assert teacher.post("decks/1/download", data={"allowed": "true"}).status_code == 403
    assert "Students can download the PDF." in allow(teacher).text
    room.pdf("講義 1.pdf", TITLES[:2])
    room.site.refresh()
    assert view_of(ann)["download"] == "/student/1/decks/1/download"
    replies = [browser.get("decks/1/download") for browser in (ann, ann, teacher)]
    assert all(reply.content.startswith(b"%PDF") for reply in replies)
    assert replies[0].headers["content-disposition"].endswith("''%E8%AC%9B%E7%BE%A9%201.pdf")
    room.site.derive()
    (statement,) = room.site.statements()
    assert (statement["verb"]["id"], statement["actor"]["account"]["name"]) == (
        "urn:lector:verb:downloaded",
        "ann",
    )
    assert room.site.slide_times() == {}
    assert "One student has downloaded it." in teacher.get("decks").text
    allow(teacher, "false")
    assert ann.get("decks/1/download").status_code == 403


def test_forget_and_retention_cover_downloads_and_last_slides(room):
    def rows():
        with room.site.store.read() as db:
            return [db.scalar(select(func.count()).select_from(table)) for table in (downloads, last_slides)]

    room.pdf("a.pdf", TITLES)
    room.site.refresh()
    allow(room.enter(None))
    for browser in (room.enter("ann"), room.enter("bob")):
        turn(browser, view_of(browser), 2)
        browser.get("decks/1/download")
    assert rows() == [2, 2]
    forget(room.site.store, f"account {HOME} ann", void=False)
    room.site.configure(retention={"events_days": 30})
    list(purge(room.site.store, room.site.settings))
    assert rows() == [1, 1]
    later = room.site.store.clock() + 32 * DAY
    room.site.store.clock = lambda: later
    confirm_clock(room.site.store, by_hand=True)
    list(purge(room.site.store, room.site.settings))
    assert rows() == [0, 0]
