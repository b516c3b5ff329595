"""Parses Markdown into slides, which are split at `---` lines."""

import re
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from lector.adapters.documents.html import blocks, titled_by_heading
from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.normalize import GAP, variable
from lector.scoring.slides import Slide

_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
# Also straight below a line of text, which CommonMark would take for an underlined heading.
_SEPARATOR = re.compile(r" {0,3}-{3,}\s*")
# Settings from the first line on: a first slide that merely follows a `---` is no front matter.
_FRONT_MATTER = re.compile(
    r"\A\s*---+[ \t]*\n(?:#.*\n(?=[a-z#]))*[A-Za-z][\w-]*:.*\n"
    r"(?:(?:[\w-]+:.*|[ \t#-].*|)\n)*?---+[ \t]*(?:\n|\Z)"
)
# Japanese input puts a wide space after the marks, or none.
_HEADING_MARKS = re.compile(r"^(#{1,6})(?=[^\0-\x7f])", re.MULTILINE)
_FORMULA = re.compile(r"\$\$[^$]+\$\$|\$(?=\S)[^$\n]+(?<=\S)\$(?!\d)")


def read_slides(path: Path, limits: DeckLimits) -> list[Slide]:
    text = _FRONT_MATTER.sub("", path.read_text(encoding="utf-8-sig"))
    sources = _split(_HEADING_MARKS.sub(r"\1 ", text))
    limits.check_pages(len(sources))
    return [titled_by_heading(blocks(_PARSER.render(_FORMULA.sub(_formula, source)))) for source in sources]


def _formula(found: re.Match[str]) -> str:
    return variable(found[0][1]) if re.fullmatch(r"\$[A-Za-z]\$", found[0]) else GAP


def _is_comment(token: Token) -> bool:
    return token.type == "html_block" and token.content.lstrip().startswith("<!--") and "-->" in token.content


def _split(text: str) -> list[str]:
    """Return the slides' sources. A separator at the very start or end of the file opens no slide."""
    literal = (token for token in _PARSER.parse(text) if token.type == "fence" or _is_comment(token))
    code = {line for token in literal for line in range(*token.map or ())}
    slides: list[list[str]] = [[]]
    for number, line in enumerate(text.split("\n")):
        if _SEPARATOR.fullmatch(line) and number not in code:
            slides.append([])
        else:
            slides[-1].append(line)
    sources = ["\n".join(lines) for lines in slides]
    return [source for at, source in enumerate(sources) if source.strip() or 0 < at < len(sources) - 1]
