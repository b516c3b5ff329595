import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from lector.adapters.documents.formats import read_deck
from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.sandbox import read_decks
from tests.adapters.documents.files import slide, write_pdf


@pytest.fixture
def good(tmp_path):
    return write_pdf(tmp_path / "good.pdf", [slide("Queues"), slide("Stacks")])


@pytest.fixture
def stuck(tmp_path):
    """Whoever reads it waits."""
    os.mkfifo(tmp_path / "stuck.md")
    return tmp_path / "stuck.md"


@pytest.fixture
def children(monkeypatch):
    started, start = [], subprocess.Popen

    def recorded(*arguments, **options):
        started.append(start(*arguments, **options))
        return started[-1]

    monkeypatch.setattr(subprocess, "Popen", recorded)
    return started


def test_a_hung_parser_costs_one_deck(stuck, good):
    hung, after = read_decks([stuck, good], DeckLimits(max_parsing_seconds=4))
    assert "max_parsing_seconds" in hung.warning
    assert after == read_deck(good)


def test_a_crashed_parser_costs_one_deck(stuck, good, children):
    with ThreadPoolExecutor() as pool:
        reading = pool.submit(read_decks, [good, stuck, good])
        with stuck.open("w"):
            children[0].send_signal(signal.SIGSEGV)
            before, crashed, after = reading.result()
    assert crashed.warning == "stuck.md crashed its parser; export it again"
    assert before == after == read_deck(good)
    assert [child.poll() for child in children] == [-signal.SIGSEGV, -signal.SIGKILL]


def test_the_child_dies_with_its_parent(stuck):
    script = (
        "import pathlib, sys; from lector.adapters.documents.sandbox import read_decks;"
        "read_decks([pathlib.Path(sys.argv[1])])"
    )
    with subprocess.Popen([sys.executable, "-c", script, stuck]) as parent, stuck.open("wb", 0) as pipe:
        parent.kill()
        parent.wait()
        with pytest.raises(BrokenPipeError):
            for _ in range(500):
                pipe.write(b" ")
                time.sleep(0.02)


def test_decks_from_many_threads(good):
    with ThreadPoolExecutor(2) as pool:
        readings = [pool.submit(read_decks, [good]) for _ in range(2)]
    assert [reading.result() for reading in readings] == [[read_deck(good)]] * 2
