"""The pictures, text and images that the reader asks for, over HTTP."""

import asyncio
import shutil

import httpx
import pytest
from anyio.to_thread import current_default_thread_limiter
from sqlalchemy import delete, update

from lector.adapters.documents import sandbox
from lector.connector.store.schema.courses import decks
from lector.connector.store.schema.reader import deck_files
from tests.adapters.documents.office_files import red_png
from tests.connector.web.reading_room import picture_of, slide_of, view_of, words_of

pytestmark = pytest.mark.slow

TITLES = ["Queues", "Stacks", "Heaps"]


def test_a_pdf_gives_pictures_with_their_text_and_contents(room):
    room.pdf("a.pdf", ["Queues", "Queues", "Heaps"])
    room.site.refresh()
    ann = room.enter()
    view = view_of(ann, page=2)
    assert (view["kind"], view["text_only"], view["start"], view["download"]) == ("pictures", False, 2, None)
    assert [(one["title"], one["page"]) for one in view["contents"]] == [("Queues", 1), ("Heaps", 3)]
    drawn = slide_of(ann, view, 3, ".webp?width=400")
    assert (picture_of(drawn).format, picture_of(drawn).width) == ("WEBP", 400)
    assert drawn.headers["cache-control"] == "private, max-age=3600"
    again = slide_of(ann, view, 3, ".webp?width=400", headers={"If-None-Match": drawn.headers["etag"]})
    assert again.status_code == 304
    text = slide_of(ann, view, 3)
    assert words_of(text) == "Heaps All about Heaps." and "<h2>Heaps</h2>" in text.json()["html"]
    assert picture_of(ann.get("decks/1/1.png?width=400")).format == "PNG"
    wrong = {
        "1/4.webp": 404,
        "1/0.json": 404,
        "1/4-5.json": 404,
        "1/1-17.json": 400,
        "1/2-1.json": 400,
        "1/1.webp?width=7": 400,
        "2/1.webp": 409,
        f"{2**70}/1.json": 409,
    }
    assert {path: ann.get(f"decks/1/{path}").status_code for path in wrong} == wrong
    assert room.browser().get("/student/1/decks/1/1/3.webp?width=400").status_code == 401


def test_a_run_gives_each_page_s_text_until_it_is_large(room, monkeypatch):
    room.pdf("a.pdf", TITLES)
    room.site.refresh()
    ann = room.enter()
    view = view_of(ann)
    each = {str(page): slide_of(ann, view, page).json() for page in (2, 3)}
    assert slide_of(ann, view, "2-17").json() == each
    assert room.browser().get("/student/1/decks/1/1/1-16.json").status_code == 401
    monkeypatch.setattr("lector.connector.web.slides._RUN_BYTES", 10)
    assert slide_of(ann, view, "2-17").json() == {"2": each["2"]}


def test_markdown_gives_safe_html_with_its_own_images_and_no_notes(room):
    (room.folder / "red.png").write_bytes(red_png())
    (room.folder / "x.svg").write_text("<svg xmlns='http://www.w3.org/2000/svg'><script>1</script></svg>")
    text = (
        "# Loops\n```python\nif a:\n    b()\n```\n![](red.png) ![](x.svg)<script>1</script>\n???\nWhisper\n"
    )
    (room.folder / "a.md").write_text(text)
    room.site.refresh()
    ann = room.enter()
    view = view_of(ann)
    html = slide_of(ann, view, 1).json()["html"]
    assert view["kind"] == "html" and "\n    " in html and "<script" not in html
    assert "Whisper" not in html + ann.get("decks/1").text and ann.get("search.json?q=whisper").json() == []
    assert '<img src="/student/1/decks/1/1/images/0"' in html
    assert ann.get("decks/1/1/images/0").content == red_png()
    assert ann.get("decks/1/1/images/1").headers["content-security-policy"].startswith("sandbox;")
    assert ann.get("decks/1/1/images/2").status_code == 404
    assert slide_of(ann, view, 1, ".webp").status_code == 422
    assert "#reader .code-k " in ann.get("http://testserver/highlighting.css").text


@pytest.mark.parametrize("titles", [["New", "Newer", "Newest", *TITLES], ["Heaps"]])
def test_an_open_reader_keeps_its_revision(room, titles):
    room.pdf("a.pdf", TITLES)
    room.site.refresh()
    ann = room.enter()
    old = view_of(ann)
    first = slide_of(ann, old, 1, ".webp?width=400").content
    room.pdf("a.pdf", titles)
    assert words_of(slide_of(ann, view_of(ann), 2)).startswith("Stacks")  # No refresh has seen the change.
    room.site.refresh()
    shutil.rmtree(room.site.settings.cache_dir)
    assert slide_of(ann, old, 1, ".webp?width=400").content == first
    assert [words_of(slide_of(ann, old, page)).split()[0] for page in (1, 2, 3)] == TITLES
    new = view_of(ann)
    assert (
        ann.get("decks/1/revision").json() == {"revision": new["revision"]} != {"revision": old["revision"]}
    )
    assert words_of(slide_of(ann, new, 1)).startswith(titles[0])
    assert slide_of(room.enter("bob"), old, 1).status_code == 409


def test_markdown_keeps_its_revision_and_its_images(room):
    (room.folder / "red.png").write_bytes(red_png())
    (room.folder / "a.md").write_text("# One\n![](red.png)\n\n---\n\n# *Two*")
    room.site.refresh()
    ann = room.enter()
    old = view_of(ann)
    (room.folder / "red.png").unlink()
    (room.folder / "a.md").write_text("# Other")
    room.site.refresh()
    assert "<em>Two</em>" in slide_of(ann, old, 2).json()["html"]
    assert ann.get("decks/1/1/images/0").content == red_png()
    assert "Other" in slide_of(ann, view_of(ann), 1).json()["html"]


def test_a_file_that_changed_before_it_was_kept_is_never_drawn(room):
    room.pdf("a.pdf", TITLES)
    room.site.refresh()
    room.pdf("a.pdf", ["New", "Newer", "Newest"])
    ann = room.enter()
    view = view_of(ann)
    assert view["text_only"] and slide_of(ann, view, 1, ".webp").status_code == 422
    assert slide_of(ann, view, 1).json() == {
        "html": '<div lang="en"><h2>Queues</h2><p>All about Queues.</p></div>'
    }
    room.site.refresh()
    assert slide_of(ann, view, 1, ".webp").status_code == 409


def test_a_renamed_deck_stays_open_until_it_is_withheld(room_on_each_database):
    room = room_on_each_database
    path = room.pdf("a.pdf", TITLES)
    room.site.refresh()
    ann = room.enter()
    old = view_of(ann)
    path.rename(room.folder / "b.pdf")
    assert words_of(slide_of(ann, old, 2)).startswith("Stacks")
    room.site.refresh()
    assert words_of(slide_of(ann, old, 3)).startswith("Heaps")
    assert ann.get("decks/1/revision").json() == {"revision": old["revision"]}
    assert (view_of(ann, page=3)["title"], view_of(ann, page=3)["start"]) == ("b.pdf", 3)
    with room.site.store.write() as db:
        db.execute(update(decks).filter_by(name="b.pdf").values(withheld=True))
    assert [ann.get(f"decks/1{path}").status_code for path in ("", "/1/3.json", "/revision")] == [404] * 3


def test_a_deleted_deck_is_closed_in_every_revision(room):
    path, _ = room.pdf("a.pdf", TITLES), room.pdf("b.pdf", ["Tries"])
    room.site.refresh()
    ann = room.enter()
    view = view_of(ann)
    etag = slide_of(ann, view, 1, ".webp?width=400").headers["etag"]
    path.unlink()
    room.site.refresh()
    for ending in (".webp?width=400", ".json"):
        assert slide_of(ann, view, 1, ending, headers={"If-None-Match": etag}).status_code == 404
    assert ann.get("search.json?q=queues").json() == []


def test_a_store_without_recorded_files_draws_only_unchanged_ones(room):
    room.pdf("a.pdf", TITLES)
    room.pdf("b.pdf", ["Tries"])
    room.site.refresh()
    with room.site.store.write() as db:
        db.execute(delete(deck_files))
    room.pdf("b.pdf", ["Changed"])
    ann = room.enter()
    assert [view_of(ann, deck)["kind"] for deck in (1, 2)] == ["pictures", "text"]
    assert [ann.get(f"decks/{deck}/1/1.webp?width=400").status_code for deck in (1, 2)] == [200, 422]


def test_a_burst_draws_a_page_once_and_holds_no_thread(room, monkeypatch):
    room.pdf("a.pdf", TITLES)
    room.site.refresh()
    ann, jobs, run_job = room.enter(), [], sandbox.run_job
    view_of(ann)
    cache = ann.app._app.state.context.pages.cache
    asked, picture = [], cache.picture
    monkeypatch.setattr(cache, "picture", lambda *args: asked.append(args) or picture(*args))

    async def burst():
        loop, go = asyncio.get_running_loop(), asyncio.Event()

        def held(child, job, *args):
            jobs.append(job)
            asyncio.run_coroutine_threadsafe(go.wait(), loop).result()
            return run_job(child, job, *args)

        monkeypatch.setattr(sandbox, "run_job", held)
        transport = httpx.ASGITransport(ann.app)
        async with httpx.AsyncClient(
            transport=transport, base_url=str(ann.base_url), cookies=ann.cookies.jar
        ) as client:
            waiting = asyncio.gather(*(client.get("decks/1/1/2.webp") for _ in range(300)))
            while len(asked) < 300 and not waiting.done():
                await asyncio.sleep(0.01)
            busy = current_default_thread_limiter().borrowed_tokens
            go.set()
            return busy, await waiting

    busy, replies = asyncio.run(burst())
    assert (busy, jobs) == (0, ["picture"])
    assert {(reply.status_code, reply.content) for reply in replies} == {(200, replies[0].content)}
