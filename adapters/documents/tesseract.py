"""Reads the text in a picture of a page with Tesseract, where that is installed."""

import shutil
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, reduce
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from lector.adapters.documents.layout.boxes import Box, PageBoxes
from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.normalize import clean, has_bullet, is_unfinished, join_lines
from lector.adapters.documents.office.confined import run_confined

if TYPE_CHECKING:
    from PIL.Image import Image

INSTALL = "install Tesseract (on Debian, tesseract-ocr and tesseract-ocr-jpn) and restart Lector"
SIDE_PX = 2000
"""The longer side of the picture that is read."""

_MEGABYTES = 1000
_PAGE_SECONDS = 30
_SHARE_OF_PARSING = 0.75
_SURE_LINE, _SURE_WORD = 70, 30


@cache
def installed_languages() -> tuple[str, ...]:
    """Return the languages of the Tesseract on PATH; none if there is none that runs."""
    if sys.platform == "win32":
        return ()
    try:
        listed = subprocess.run(["tesseract", "--list-langs"], capture_output=True, text=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return ()
    return tuple(listed.stdout.splitlines()[1:])


class Tesseract:
    """Reads the pages of one deck. It stops in time for the deck to be parsed within its limit."""

    def __init__(self, limits: DeckLimits) -> None:
        self._wanted = limits.ocr_languages
        self._deadline = time.monotonic() + _SHARE_OF_PARSING * limits.max_parsing_seconds

    @property
    def languages(self) -> list[str]:
        return [language for language in self._wanted if language in installed_languages()]

    def is_ready(self) -> bool:
        return bool(self.languages) and time.monotonic() < self._deadline

    def remedy(self) -> str:
        """Say what to do about pages that were not read."""
        export = "export it with its text"
        if self._wanted and not self.languages:
            return f"{export}, or {INSTALL}"
        late = self._wanted and not self.is_ready()
        return f"{export}, or raise max_parsing_seconds to give OCR more time" if late else export

    def read(self, picture: "Image") -> PageBoxes:
        """Return the text that Tesseract is sure of; none if it fails or runs out of time."""
        seconds = min(_PAGE_SECONDS, self._deadline - time.monotonic())
        program = Path(shutil.which("tesseract") or "tesseract").resolve()
        with TemporaryDirectory(prefix="lector-") as name:
            folder = Path(name).absolute()
            picture.convert("L").save(folder / "page.pgm")
            command = [str(program), str(folder / "page.pgm"), str(folder / "page")]
            command += ["-l", "+".join(self.languages), "-c", "tessedit_create_tsv=1"]
            try:
                if run_confined(command, folder, _MEGABYTES, seconds, {"OMP_THREAD_LIMIT": "1"}):
                    return []
            except subprocess.TimeoutExpired:
                return []
            table = (folder / "page.tsv").read_text(encoding="utf-8")
        return [box for box in _boxes(table, *picture.size) if box.letters > 1]


def _boxes(table: str, width: int, height: int) -> Iterator[Box]:
    """Make a box of each line in Tesseract's table, joined to the next where the sentence goes on."""
    lines: defaultdict[tuple[str, ...], list[list[str]]] = defaultdict(list)
    for row in (line.split("\t") for line in table.split("\n")[1:]):
        if len(row) == 12 and row[11].strip():
            lines[tuple(row[2:5])].append(row)
    paragraphs: list[tuple[str, list[list[str]]]] = []
    for words in lines.values():
        if fmean(float(word[10]) for word in words) < _SURE_LINE:
            continue
        text = reduce(join_lines, (word[11] if float(word[10]) >= _SURE_WORD else "\ufffd" for word in words))
        above, first = paragraphs[-1] if paragraphs else ("", [[]])
        if first[0][2:4] == words[0][2:4] and (text[0].islower() or is_unfinished(above, text)):
            paragraphs[-1] = join_lines(above, text), first
        else:
            paragraphs.append((text, words))
    for text, words in paragraphs:
        lefts, tops, widths, heights = ([int(word[column]) for word in words] for column in range(6, 10))
        size = max(median(heights), 0.8 * max(heights)) / 0.8 / height
        across = (lefts[0] / width, (lefts[-1] + widths[-1]) / width)
        top = min(tops) / height
        yield Box(clean(text), *across, top, top + max(heights) / height, size, has_bullet(text))
