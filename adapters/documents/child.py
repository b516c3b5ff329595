"""The process that `isolated.read_decks` starts."""

import ctypes
import json
import os
import signal
import sys
import threading
import time
from pathlib import Path

from lector.adapters.documents.formats import read_deck
from lector.adapters.documents.limits import DeckLimits

_PR_SET_PDEATHSIG = 1


def serve() -> None:
    """Say that we are ready, then answer each request until the input ends."""
    _die_with_parent()
    # A stop sent to the whole process group is the parent's to act on: it must not read as a bad deck.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # What a library prints stays out of the replies.
    print("ready", file=replies, flush=True)
    for request in sys.stdin:
        path, limits = json.loads(request)
        deck = read_deck(Path(path), DeckLimits(**limits))
        slides = [(slide.title, slide.body) for slide in deck.slides]
        print(json.dumps([slides, deck.warning]), file=replies, flush=True)


def _die_with_parent() -> None:
    """On Linux the kernel sees to it, which works even while a parser holds the interpreter's lock."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    else:
        threading.Thread(target=_watch, args=(os.getppid(),), daemon=True).start()


def _watch(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


if __name__ == "__main__":
    serve()
