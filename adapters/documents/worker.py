"""The child process in which `sandbox` parses decks and draws pages."""

import sys
from contextlib import suppress
from pathlib import Path

from lector.adapters.child_process import serve
from lector.adapters.documents.formats import read_deck
from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.markdown.tools import MarkdownTool
from lector.adapters.documents.rendered import RenderedDeck
from lector.scoring.progress import Progress

_MEMORY_BYTES = 4 * 2**30


def _draw(_: Progress, path: Path, page: int, width_px: int) -> bytes:
    from lector.adapters.documents.pdf.pdfium import draw  # Most children never need pdfium.

    return draw(path, page, width_px)


def _render(_: Progress, path: Path, limits: DeckLimits, tool: MarkdownTool | None) -> RenderedDeck:
    from lector.adapters.documents.rendering import render_deck

    return render_deck(path, limits, tool)


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    serve({"read": lambda _, *args: read_deck(*args), "draw": _draw, "render": _render})
