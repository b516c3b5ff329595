"""Decks read in a child process, so that a parser that crashes or hangs costs one deck."""

import json
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

from lector.adapters.documents.formats import unreadable
from lector.adapters.documents.limits import DeckLimits
from lector.scoring.errors import LectorError
from lector.scoring.progress import Progress, silent
from lector.scoring.slides import Deck, Slide

_STEP = "Reading decks"
# Not multiprocessing: its daemons may have no children, and it imports the parent's main module again.
_COMMAND = (sys.executable, "-P", "-m", "lector.adapters.documents.child")


def read_decks(
    paths: Sequence[Path], limits: DeckLimits = DeckLimits(), progress: Progress = silent
) -> list[Deck]:
    """`read_deck` for each path, within the limit on time. Blocks; callable from any thread or process.

    One child serves the whole call, and is replaced only if a deck takes it down.
    Raises `LectorError` if no child starts, since that is no fault of a deck.
    """
    decks: list[Deck] = []
    while len(decks) < len(paths):
        progress(_STEP, len(decks), len(paths))
        with closing(_Parser()) as parser:
            while parser.usable and len(decks) < len(paths):
                decks.append(parser.read(paths[len(decks)], limits))
                progress(_STEP, len(decks), len(paths))
    return decks


class _Parser:
    """The child process: a line of JSON in, a line of JSON out."""

    def __init__(self) -> None:
        self._process = subprocess.Popen(_COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._late = False
        self.usable = True
        if not self._replies.readline():
            self.close()
            raise LectorError("The process that parses decks did not start; reinstall lector-xapi.")

    def read(self, path: Path, limits: DeckLimits) -> Deck:
        reply = self._ask(json.dumps([str(path.absolute()), limits.model_dump()]), limits.max_parsing_seconds)
        self.usable = reply.endswith(b"\n") and not self._late
        if self.usable:
            slides, warning = json.loads(reply)
            return Deck(path.name, tuple(Slide(*slide) for slide in slides), warning)
        if self._late:
            return unreadable(
                path,
                f"took over {limits.max_parsing_seconds:g} s to parse; "
                "export it again or raise max_parsing_seconds",
            )
        return unreadable(path, "crashed its parser; export it again")

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._replies.close()
        with suppress(BrokenPipeError):
            self._requests.close()

    def _ask(self, request: str, seconds: float) -> bytes:
        """The reply; cut short or empty if the child died."""
        timer = threading.Timer(seconds, self._give_up)
        timer.start()
        try:
            self._requests.write(request.encode() + b"\n")
            self._requests.flush()
            return self._replies.readline()
        except BrokenPipeError:
            return b""
        finally:
            timer.cancel()
            timer.join()

    def _give_up(self) -> None:
        self._late = True
        self._process.kill()
