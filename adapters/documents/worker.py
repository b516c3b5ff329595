"""The process that `parser.Parser` starts."""

import base64
import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from lector.adapters.documents.formats import read_deck
from lector.adapters.documents.limits import DeckLimits
from lector.adapters.subprocess_worker import become_child
from lector.scoring.errors import LectorError, UsageError

_MEMORY_BYTES = 4 * 2**30


def serve() -> None:
    """Say that we are ready, then answer each request until the input ends."""
    replies = os.fdopen(become_child(), "w")
    _limit_memory()
    print("ready", file=replies, flush=True)
    for request in sys.stdin:
        job, path, settings = json.loads(request)
        print(json.dumps(_JOBS[job](Path(path), **settings)), file=replies, flush=True)


def _read(path: Path, **limits: Any) -> object:
    deck = read_deck(path, DeckLimits(**limits))
    return [(slide.title, slide.body) for slide in deck.slides], deck.warning


def _draw(path: Path, page: int, width_px: int) -> object:
    from lector.adapters.documents.pdf.pdfium import draw  # Most children never need pdfium.

    try:
        return {"png": base64.b64encode(draw(path, page, width_px)).decode()}
    except LectorError as error:
        return {"error": str(error), "usage": isinstance(error, UsageError)}


_JOBS: dict[str, Callable[..., object]] = {"read": _read, "draw": _draw}


def _limit_memory() -> None:
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))


if __name__ == "__main__":
    serve()
