"""Parses a Markdown file into pages of HTML, from which both the slides' text and their look come."""

import re
from collections.abc import Callable, Sequence
from html import unescape
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.attrs import attrs_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from lector.adapters.documents.html import blocks, formula, titled_by_heading
from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.markdown import marp, pandoc, plain, remark, reveal, slidev, source
from lector.adapters.documents.markdown.sections import heading_sections
from lector.adapters.documents.markdown.signs import guess_tool
from lector.adapters.documents.markdown.tools import MarkdownTool
from lector.scoring.slides import Section, Slide

_SPLITTERS: dict[MarkdownTool, Callable[[str], list[str]]] = {
    "plain": plain.split,
    "marp": marp.split,
    "quarto": pandoc.split_quarto,
    "pandoc": pandoc.split,
    "reveal.js": reveal.split,
    "remark": remark.split,
    "slidev": slidev.split,
}
# Japanese input puts a wide space after the marks, or none.
_HEADING_MARKS = r"^#{1,6}(?=[^\0-\x7f])"
_FORMULA = re.compile(r"\$\$([^$<>]+)\$\$|\$(?=\S)([^$<>\n]+)(?<=\S)\$(?!\d)")


def read_slides(
    path: Path, limits: DeckLimits, tool: MarkdownTool | None = None
) -> tuple[list[Slide], list[Section]]:
    pages = read_pages(path, limits, tool)
    slides = [titled_by_heading(blocks(page)) for page in pages]
    return slides, list(heading_sections(pages, slides))


def read_pages(path: Path, limits: DeckLimits, tool: MarkdownTool | None = None) -> list[str]:
    """Return each page as HTML that is not yet sanitised. Without `tool`, the file's signs name it."""
    text = path.read_text(encoding="utf-8-sig").replace("\0", "\ufffd")
    tool = tool or guess_tool(text, path.suffix)
    slides = _SPLITTERS[tool](source.substitute(_HEADING_MARKS, lambda marks: f"{marks[0]} ", text))
    limits.check_pages(len(slides))
    parser = _parser(tool)
    # A link may be defined on another slide than the one that uses it.
    links: dict[str, Any] = {}
    for slide in slides:
        if "]:" in slide:
            parser.parse(slide, links)
    return [parser.render(slide, links) for slide in slides]


def _parser(tool: MarkdownTool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"breaks": tool == "marp"}).enable(["table", "strikethrough"])
    parser.use(
        dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False, double_inline=True
    )
    if tool in ("marp", "quarto", "pandoc", "slidev"):
        parser.use(attrs_plugin, spans=True, allowed=("class", "width", "height"))
    for kind in ("math_inline", "math_inline_double", "math_block"):
        parser.add_render_rule(kind, _render_formula)
    parser.add_render_rule("html_block", _render_html)
    return parser


def _render_formula(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    token = tokens[index]
    markup = formula(token.content, display=token.type != "math_inline")
    return f"<p>{markup}</p>" if token.block else markup


def _render_html(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    """Mark the formulas inside a block of HTML, which the Markdown parser leaves alone."""
    markup = tokens[index].content
    if re.search(r"<(?:pre|code)\b", markup):
        return markup
    return _FORMULA.sub(lambda found: formula(unescape(found[1] or found[2]), display=bool(found[1])), markup)
