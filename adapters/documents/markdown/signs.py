"""Tells from a Markdown file's own signs which tool it was written for."""

import re

from lector.adapters.documents.markdown import plain, source
from lector.adapters.documents.markdown.pandoc_blocks import ATTRIBUTES
from lector.adapters.documents.markdown.tools import MarkdownTool

# In each table, the first tool with a sign wins.
_IN_FRONT_MATTER: dict[MarkdownTool, str] = {
    "marp": r"^(?:marp: *true|headingDivider:|paginate:|theme: *(?:gaia|uncover)\b)",
    "remark": r"\bxaringan::",
    "quarto": r"^format:(?:.*\n[ \t])*?.*(?:revealjs|beamer|pptx)",
    "pandoc": r"^(?:slide[-_]level|aspectratio|colortheme|fonttheme|revealjs-url):|\w_presentation\b",
    "reveal.js": r"^(?:separator|verticalSeparator|notesSeparator|revealOptions|slideOptions):",
    "slidev": r"^(?:mdc|comark|drawings|highlighter|colorSchema|canvasWidth):|^theme:.*(?:seriph|slidev)",
}
_IN_COMMENTS: dict[MarkdownTool, str] = {
    "reveal.js": r"\A\.(?:slide|element)\b",
    "marp": r"^(?:headingDivider|_?paginate|_class|_?backgroundColor|_?backgroundImage|_header|_footer):",
}
_SLIDEV_KEY = "layout|class|transition|hide|disabled|src|clicks|level|background|hideInToc"
_REMARK_KEY = r"(?:class|name|template|background-image):|(?:layout|exclude|count): *(?:true|false)"
_IN_BODY: tuple[tuple[MarkdownTool, str], ...] = (
    ("remark", r"^\?\?\?[ \t]*$|^---\n(?:[\w-]+:.*\n)*(?:layout|exclude): *true"),
    ("slidev", rf"^---\n(?:[\w-]+:.*\n)*(?:{_SLIDEV_KEY}):.*\n(?:[\w -]+:.*\n)*---$|<v-clicks?\b|^::\w+::$"),
    ("pandoc", r"^:::+ *(?:\{|(?:notes|columns|incremental)\b)|^\. \. \.$|^#+ .*\{(?:\.|[\w-]+=\").*\}$"),
    ("remark", rf"(?:\A\s*|^---\n+)(?:{_REMARK_KEY})|^(?:\.[a-z][\w-]*)+\["),
    ("marp", r"!\[(?:[^\]\n]* )?(?:bg|(?:w|h|width|height):\d\w*)[ \]]|^<style scoped>"),
    ("reveal.js", r"""^\n--[ \t]*$|^Notes?:[ \t]*$|<aside class=["']notes"""),
)


def guess_tool(text: str, suffix: str) -> MarkdownTool:
    if suffix.lower() == ".qmd":
        return "quarto"
    settings, rest = source.front_matter(text)
    head = text.removesuffix(rest) if settings else ""
    comments, body = source.comments(text), source.masked(rest if settings else text)
    found = [tool for tool, sign in _IN_FRONT_MATTER.items() if _has(sign, head)]
    found += [tool for tool, sign in _IN_COMMENTS.items() if any(_has(sign, one) for one in comments)]
    found += [tool for tool, sign in _IN_BODY if _has(sign, body)]
    if found:
        return found[0]
    has_title = "title" in settings or text.startswith("% ")
    by_headings = (has_title or _has(rf"^#+ .*{ATTRIBUTES}$", body)) and not _has(plain.SEPARATOR, body)
    return "pandoc" if by_headings else "plain"


def _has(sign: str, text: str) -> bool:
    return re.search(sign, text, re.MULTILINE) is not None
