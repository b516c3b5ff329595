"""The process that `parser.Parser` starts."""

import base64
import ctypes
import json
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from lector.adapters.documents.formats import read_deck
from lector.adapters.documents.limits import DeckLimits
from lector.scoring.errors import LectorError, UsageError

_PR_SET_PDEATHSIG = 1
_MEMORY_BYTES = 4 * 2**30


def serve() -> None:
    """Say that we are ready, then answer each request until the input ends."""
    _confine()
    # A stop sent to the whole process group is the parent's to act on: it must not read as a bad deck.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # What a library prints stays out of the replies.
    print("ready", file=replies, flush=True)
    for request in sys.stdin:
        job, path, settings = json.loads(request)
        print(json.dumps(_JOBS[job](Path(path), **settings)), file=replies, flush=True)


def _read(path: Path, **limits: Any) -> object:
    deck = read_deck(path, DeckLimits(**limits))
    return [(slide.title, slide.body) for slide in deck.slides], deck.warning


def _draw(path: Path, page: int, width_px: int) -> object:
    from lector.adapters.documents.pdf.drawing import draw  # Most children never need pdfium.

    try:
        return {"png": base64.b64encode(draw(path, page, width_px)).decode()}
    except LectorError as error:
        return {"error": str(error), "usage": isinstance(error, UsageError)}


_JOBS: dict[str, Callable[..., object]] = {"read": _read, "draw": _draw}


def _confine() -> None:
    """Die with the parent. On Linux the kernel sees to it, even while a parser is stuck in C."""
    if sys.platform == "linux":
        import resource

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        with suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    else:
        threading.Thread(target=_watch, args=(os.getppid(),), daemon=True).start()


def _watch(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


if __name__ == "__main__":
    serve()
