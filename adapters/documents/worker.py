"""The child process in which decks are parsed, converted and drawn."""

import errno
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name

from lector.adapters.child_process import serve
from lector.adapters.documents.formats import cause_of
from lector.adapters.documents.limits import UnreadableDeck
from lector.scoring.errors import LectorError
from lector.scoring.progress import Progress

_MEMORY_BYTES = 4 * 2**30
# Each function takes a deck's path first. Its module is imported when it is first called.
_JOBS = {
    "read": "formats:read_deck",
    "render": "rendering:render_deck",
    "convert": "office.deck:convert",
    "hidden pages": "powerpoint.shown:write_hidden_pages",
    "png": "pdf.pictures:write_png",
    "picture": "pdf.pictures:write_webp",
    "text layer": "pdf.text_layer:write_text_layer",
    "overview": "pdf.navigation:write_overview",
    "download": "pdf.download:write_download",
}


def _job(function: str) -> Callable[..., object]:
    def run(_: Progress, path: Path, *args: object) -> object:
        call = resolve_name(f"{__package__}.{function}")
        try:
            return call(path, *args)
        except LectorError:
            raise
        except Exception as error:  # A library fed a damaged file may raise anything.
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise UnreadableDeck("cannot be shown, because the server's disk is full") from error
            raise UnreadableDeck(cause_of(path, error)) from error

    return run


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    serve({name: _job(function) for name, function in _JOBS.items()})
