"""Pictures of PDF pages."""

import atexit
import base64
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lector.adapters.documents.parser_process import ParserDied, ParserProcess
from lector.scoring.errors import LectorError, UsageError

MAX_SIDE_PX = 4096
_MAX_SECONDS = 20.0
# Starting a child costs ten pictures, so one stays, and a thread of its own keeps it alive.
_THREAD = ThreadPoolExecutor(1, "page-pictures")
_PARSER = ParserProcess()
atexit.register(_PARSER.close)


def page_picture(path: Path, page: int, width_px: int) -> bytes:
    """A PNG of a page, counted from 1; narrower than asked only if it would be over `MAX_SIDE_PX` high.

    Safe from any thread; pages are drawn one at a time, in a child process.
    Raises `UsageError` for a wrong page or width, `LectorError` for a bad file.
    """
    if not 1 <= width_px <= MAX_SIDE_PX:
        raise UsageError(f"A picture is 1 to {MAX_SIDE_PX} pixels wide, not {width_px}.")
    settings = {"page": page, "width_px": width_px}
    try:
        reply = _THREAD.submit(_PARSER.ask, "draw", path, settings, _MAX_SECONDS).result()
    except ParserDied as death:
        cause = f"took over {_MAX_SECONDS:g} s to draw" if death.late else "crashed the program that draws it"
        raise LectorError(f"Page {page} of {path.name} {cause}; export the file again.") from death
    if "error" in reply:
        raise (UsageError if reply["usage"] else LectorError)(reply["error"])
    return base64.b64decode(reply["png"])
