import os
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import msgspec
import pypdfium2 as pdfium
import pytest

from lector.adapters.documents.formats import read_deck
from lector.adapters.documents.limits import DeckLimits, UnreadableDeck
from lector.adapters.documents.office import confinement
from lector.adapters.documents.office import libreoffice as office
from lector.adapters.documents.office.deck import convert
from lector.adapters.documents.pages.page_cache import PageCache
from lector.adapters.documents.pages.records import TextLayer
from lector.adapters.documents.sandbox import read_decks
from tests.adapters.documents.files import slide, write_pdf
from tests.adapters.documents.office_files import (
    libreoffice,  # noqa: F401
    presentation,
    red_png,
    save_as,
    write_docx,
    write_equation,
    write_lecture,
    write_linking_pptx,
    write_odp,
)

real = pytest.mark.usefixtures("libreoffice")
pytestmark = pytest.mark.slow


@pytest.fixture
def cache(tmp_path):
    with closing(PageCache(tmp_path / "cache")) as cache:
        yield cache


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", str(len(red_png())))
            self.end_headers()
            self.wfile.write(red_png() * (self.command == "GET"))

        do_HEAD = do_OPTIONS = do_GET

        def log_message(self, *_):
            server.requests.append(self.path)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}/red.png"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def fake_office(tmp_path, monkeypatch):
    """Puts a shell script in LibreOffice's place. Its last argument is the file."""

    def install(script):
        program = tmp_path / "office/program/soffice"
        program.parent.mkdir(parents=True)
        program.write_text(f"#!/bin/sh\nfor file; do :; done\n{script}\n")
        program.chmod(0o755)
        monkeypatch.setenv("PATH", f"{program.parent}:{os.environ['PATH']}")

    return install


def texts(pdf):
    with closing(pdfium.PdfDocument(pdf)) as document:
        return [" ".join(page.get_textpage().get_text_range().split()) for page in document]


def has_red(pdf):
    with closing(pdfium.PdfDocument(pdf)) as document:
        colours = document[0].render(scale=0.5).to_pil().convert("RGB").getcolors(2**24)
    return sum(count for count, (red, green, blue) in colours if red > 240 and green + blue < 30) > 400


def running(word):
    found = []
    for process in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            found += [process] * (process.read_bytes().split(b"\0")[:2] == [b"sleep", word.encode()])
        except OSError:
            continue
    return len(found)


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("It never happened.")


@real
def test_slides_keep_their_numbers_and_show_nothing_private(tmp_path, cache):
    path = write_lecture(tmp_path / "--version 授業.PPTX")
    deck = cache.content(path)
    assert [slide.title for slide in read_deck(path).slides] == ["Queues", "", "Stacks", "木構造"]
    shown = ["Queues • All about queues", "", "Stacks • All about stacks", "木構造 • All about 木構造"]
    for pdf in (cache.prepare(deck).result(), cache.download(deck).result()):
        assert ["".join(page.split()) for page in texts(pdf)] == ["".join(page.split()) for page in shown]
    assert cache.hidden_pages(deck).result() == {2}
    assert {mark.page for mark in cache.overview(deck, 4).result().bookmarks} <= {1, 3, 4}
    layer = msgspec.json.decode(cache.text_layer(deck, 1).result().read_bytes(), type=TextLayer)
    assert [link.page for link in layer.links] == [4]


@real
@pytest.mark.parametrize("suffix", [".ppt", ".odp"])
def test_a_converted_deck_is_converted_once(tmp_path, cache, suffix, monkeypatch):
    path = save_as(write_lecture(tmp_path / "a.pptx"), suffix)
    [read] = read_decks([path], cache_dir=tmp_path / "cache")
    assert (read.name, [slide.title for slide in read.slides]) == (path.name, ["Queues", "Stacks", "木構造"])
    monkeypatch.setenv("PATH", "")
    deck = cache.content(path)
    assert len(cache.overview(deck, 3).result().sizes) == 3
    shown = f"{texts(cache.download(deck).result())} {cache.overview(deck, 3).result()}"
    assert "Stacks" in shown and "nswers" not in shown and "Whisper" not in shown


@real
def test_word_files_at_the_same_time(tmp_path):
    words = ["Queues", "Stacks"]
    paths = [write_docx(tmp_path / f"-{word}.docx", [f"{word} come first", "Trees follow"]) for word in words]
    with ThreadPoolExecutor() as pool:
        read = list(pool.map(lambda path: read_decks([path])[0], paths))
    found = [[slide.title + slide.body for slide in deck.slides] for deck in read]
    assert found == [[f"{word} come first", "Trees follow"] for word in words]


LINKING = {
    ".pptx": write_linking_pptx,
    ".odp": write_odp,
    ".docx": lambda path, addresses: write_docx(path, ["Linked"], addresses),
}


@real
@pytest.mark.parametrize("suffix", LINKING)
def test_linked_pictures_are_neither_fetched_nor_embedded(tmp_path, server, suffix):
    (local := tmp_path / "private.png").write_bytes(red_png())
    path = LINKING[suffix](tmp_path / f"a{suffix}", [server.url, local.as_uri()])
    convert(path, tmp_path / "ours.pdf", DeckLimits())
    assert not server.requests and not has_red(tmp_path / "ours.pdf")

    assert has_red(save_as(path, ".pdf")) and server.requests


def test_nothing_is_converted_unconfined_unless_that_is_set(tmp_path, fake_office, monkeypatch):
    fake_office(f'cp {tmp_path}/office/one.pdf "${{file%.*}}.pdf"')
    write_pdf(tmp_path / "office/one.pdf", [slide("Stacks")])
    monkeypatch.setattr(confinement, "is_available", lambda: False)
    path = write_docx(tmp_path / "a.docx", ["Stacks"])
    assert "convert_unconfined" in read_deck(path).warning
    assert read_deck(path, DeckLimits(convert_unconfined=True)).slides[0].title == "Stacks"


@real
def test_an_equation_within_text_is_shown(tmp_path):
    convert(write_equation(tmp_path / "a.pptx"), tmp_path / "a.pdf", DeckLimits())
    assert has_red(tmp_path / "a.pdf")


def test_a_confined_process_has_its_own_folder_and_no_network(tmp_path, server):
    if not confinement.is_available():
        pytest.skip("needs Landlock and libseccomp")
    (tmp_path / "own").mkdir()
    (tmp_path / "other").write_text("private")
    script = f"""
import encodings.idna, pathlib, socket
from lector.adapters.documents.office.confinement import confine
folder = pathlib.Path({str(tmp_path)!r})
confine(folder / "own", folder / "own")
for attempt in (
    (folder / "own/file").touch,
    (folder / "other").read_text,
    (folder / "new").touch,
    lambda: socket.create_connection({server.server_address!r}),
):
    try:
        attempt()
        print("allowed")
    except PermissionError:
        print("denied")
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.split() == ["allowed", "denied", "denied", "denied"]


@real
def test_the_memory_limit(tmp_path):
    path = write_docx(tmp_path / "a.docx", ["Queues"])
    assert "max_conversion_megabytes" in read_deck(path, DeckLimits(max_conversion_megabytes=10)).warning


def test_the_time_limit_ends_every_process(tmp_path, fake_office):
    seconds = f"600.{os.getpid()}"
    fake_office(f"sleep {seconds} & sleep {seconds}")
    with ThreadPoolExecutor() as pool:
        path = write_docx(tmp_path / "a.docx", ["Queues"])
        reading = pool.submit(read_deck, path, DeckLimits(max_conversion_seconds=5))
        wait_until(lambda: running(seconds) == 2)
        assert "max_conversion_seconds" in reading.result().warning
    wait_until(lambda: not running(seconds))


def test_libreoffice_dies_with_lector(tmp_path, fake_office):
    seconds = f"601.{os.getpid()}"
    fake_office(f"sleep {seconds} & sleep {seconds}")
    script = (
        "import pathlib, sys; from lector.adapters.documents.sandbox import read_decks;"
        "read_decks([pathlib.Path(sys.argv[1])])"
    )
    path = write_docx(tmp_path / "a.docx", ["Queues"])
    with subprocess.Popen(
        [sys.executable, "-c", script, path], env=os.environ | {"TMPDIR": tmp_path}
    ) as parent:
        wait_until(lambda: running(seconds) == 2)
        parent.kill()
    wait_until(lambda: not running(seconds))


def test_a_wrong_page_count_gives_no_pictures(tmp_path, fake_office, cache):
    fake_office(f'cp {tmp_path}/office/one.pdf "${{file%.*}}.pdf"')
    write_pdf(tmp_path / "office/one.pdf", [slide("Stacks")])
    presentation("Queues", "Stacks").save(tmp_path / "a.pptx")
    with pytest.raises(UnreadableDeck, match="has 2 slides, but LibreOffice made 1 pages"):
        cache.picture(cache.content(tmp_path / "a.pptx"), 1, 100).result()


@real
def test_a_deck_waits_for_libreoffice(tmp_path, cache, monkeypatch):
    word, slides = write_docx(tmp_path / "a.docx", ["Queues keep order"]), write_lecture(tmp_path / "b.pptx")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", "")
        assert not shutil.which("soffice")
        unread, read = read_decks([word, slides], cache_dir=tmp_path / "cache")
        with pytest.raises(office.LibreOfficeUnavailable):
            cache.picture(cache.content(word), 1, 100).result()
        assert cache.hidden_pages(cache.content(slides)).result() == {2}
    assert (
        unread.warning.startswith("a.docx needs LibreOffice, which is not installed; install")
        and len(read.slides) == 4
    )
    assert cache.picture(cache.content(word), 1, 100).result().is_file()
    assert len(read_decks([word], cache_dir=tmp_path / "cache")[0].slides) == 1
