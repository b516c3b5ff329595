"""Markdown, with slides split at `---` lines."""

import re
from pathlib import Path

from markdown_it import MarkdownIt

from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.markup import blocks, titled_by_heading
from lector.adapters.documents.text import GAP
from lector.scoring.slides import Slide

# With underlined headings on, a `---` straight below a line of text would be no separator.
_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_SEPARATOR = re.compile(r" {0,3}-{3,}\s*")
_FRONT_MATTER = re.compile(r"\A\s*---+[ \t]*\n(?:(?:[\w-]+:.*|[ \t#-].*|)\n)*?---+[ \t]*(?:\n|\Z)")
_SETTING = re.compile(r"^[\w-]+:", re.MULTILINE)
_FORMULA = re.compile(r"\$\$[^$]+\$\$|\$(?=\S)[^$\n]+(?<=\S)\$(?!\d)")


def read_slides(path: Path, limits: DeckLimits) -> list[Slide]:
    sources = _split(_without_front_matter(path.read_text(encoding="utf-8-sig")))
    limits.check_pages(len(sources))
    return [titled_by_heading(blocks(_PARSER.render(_FORMULA.sub(GAP, source)))) for source in sources]


def _without_front_matter(text: str) -> str:
    found = _FRONT_MATTER.match(text)
    return text[found.end() :] if found and _SETTING.search(found[0]) else text


def _split(text: str) -> list[str]:
    """The slides' sources. A separator at the very start or end of the file opens no slide."""
    code = {
        line for token in _PARSER.parse(text) if token.type == "fence" for line in range(*token.map or ())
    }
    slides: list[list[str]] = [[]]
    for number, line in enumerate(text.split("\n")):
        if _SEPARATOR.fullmatch(line) and number not in code:
            slides.append([])
        else:
            slides[-1].append(line)
    sources = ["\n".join(lines) for lines in slides]
    return [source for at, source in enumerate(sources) if source.strip() or 0 < at < len(sources) - 1]
