"""Splits the Markdown of pandoc and Quarto: at rulers, and at headings down to the slide level."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from lector.adapters.documents.markdown import source
from lector.adapters.documents.markdown.pandoc_blocks import ATTRIBUTES, Attributes, shown_code

_QUARTO_LEVEL = 2
_RULER = re.compile(r" {0,3}([-*_])(?: *\1){2,}\s*")
_HEADING = re.compile(r"(#{1,6})(?:\s|$)")
_DIV = re.compile(r"\s*:{3,}\s*(\{.*\}|[^\s:]*)[\s:]*")
_UNDERLINED = r"(?:\A|(?<=\n\n))([^\s#:<|\-\0].*)\n(=+|-+)[ \t]*$"
_LATER_SETTINGS = r"(?<=\n\n)---\n[\w-]+:.*\n(?:.+\n)*?(?:---|\.\.\.)[ \t]*$"
_PAUSES_AND_SHORTCODES = r"^[ \t]*\. \. \.[ \t]*$|^\\(?:pause|newpage|framebreak)[ \t]*$|\{\{<.*?>\}\}"
_TITLE_BLOCK = re.compile(r"\A%(.*)\n(?:%(.*)\n)?(?:%(.*)\n)?")


@dataclass(frozen=True, slots=True)
class _Line:
    """A line, or a whole block of code. `level` is that of a heading outside any div, and 0 for a ruler."""

    text: str
    level: int | None = None
    attributes: Attributes = Attributes()  # noqa: RUF009 (frozen)


def split(text: str) -> list[str]:
    return _split(text, None)


def split_quarto(text: str) -> list[str]:
    return _split(text, _QUARTO_LEVEL)


def _split(text: str, default_level: int | None) -> list[str]:
    settings, body = source.front_matter(text)
    if not settings and (block := _TITLE_BLOCK.match(body)):
        settings, body = (
            dict(zip(("title", "author", "date"), block.groups(), strict=True)),
            body[block.end() :],
        )
    echo = source.is_on(_option(settings, "echo"))
    body = source.edit_fences(lambda code: shown_code(code, echo), source.without_comments(body))
    body = source.substitute(f"{_LATER_SETTINGS}|{_PAUSES_AND_SHORTCODES}", "", body)
    body = source.substitute(r"""<div class=["']notes["']>""", "<div hidden>", body)
    lines = list(_lines(body))
    stated = _option(settings, "slide-level") or _option(settings, "slide_level")
    level = int(stated) if re.fullmatch("[0-6]", stated) else default_level or _slide_level(lines)
    slides: list[list[_Line]] = [[]]
    for line in lines:
        if line.level is not None and line.level <= level:
            # A heading straight after a ruler starts the same slide.
            if line.level and slides[-1] and slides[-1][0].level == 0 and not _text(slides[-1]).strip():
                slides.pop()
            slides.append([])
        slides[-1].append(line)
    if not _text(slides[0]).strip():
        del slides[0]
    shown = (slide for slide in slides if not slide[0].attributes.hides())
    return [
        *source.title_slide(settings),
        *(_text(slide) + slide[0].attributes.background() for slide in shown),
    ]


def _text(lines: list[_Line]) -> str:
    return "\n".join(line.text for line in lines)


def _option(settings: source.Settings, name: str) -> str:
    """Return an option from under an output format, from `execute`, or from the top level."""
    formats = [settings.get(key) for key in ("format", "output")]
    groups = [group for one in formats if isinstance(one, dict) for group in one.values()]
    groups = [
        one
        for group in (*groups, settings)
        if isinstance(group, dict)
        for one in (group.get("execute"), group)
    ]
    values = (group.get(name) for group in groups if isinstance(group, dict))
    return next((value for value in values if isinstance(value, str)), "")


def _slide_level(lines: list[_Line]) -> int:
    """Return the highest level of heading that content follows directly."""
    filled = (line for line in lines if line.text.strip() or line.level is not None)
    return min((one.level for one, after in pairwise(filled) if one.level and after.level is None), default=6)


def _lines(body: str) -> Iterator[_Line]:
    """Yield the lines that are shown, with fenced divs as HTML and without headings' attributes."""
    texts = _with_marked_headings(body)
    hidden: list[bool] = []
    for before, text, after in zip(["", *texts], texts, [*texts[1:], ""], strict=False):
        div = _DIV.fullmatch(text)
        if div and div[1]:
            attributes = Attributes.parse(div[1])
            hidden.append(attributes.hides())
            if not any(hidden):
                yield _Line(f'\n<div class="{attributes.layout()}">\n')
        elif div:
            if hidden and not any(hidden):
                yield _Line("\n</div>\n")
            del hidden[-1:]
        elif any(hidden):
            continue
        elif heading := _HEADING.match(text):
            found = re.search(rf"{ATTRIBUTES}\s*$", text)
            level = None if hidden else len(heading[1])
            yield (
                _Line(text[: found.start()], level, Attributes.parse(found[0]))
                if found
                else _Line(text, level)
            )
        elif not hidden and _RULER.fullmatch(text) and _is_ruler(before, text, after):
            yield _Line("", 0)
        else:
            yield _Line(source.substitute(rf"(?<=[\s$]){ATTRIBUTES}[ \t]*$", "", text))


def _is_ruler(before: str, text: str, after: str) -> bool:
    """Tell a ruler from the dashes above and below the rows of a table."""
    above = not before.strip() or _DIV.fullmatch(before) or _HEADING.match(before) or "\n" in before
    return bool(
        above and ("-" not in text or len(text.strip()) < 6 or not after.strip() or _HEADING.match(after))
    )


def _with_marked_headings(body: str) -> list[str]:
    """Return the lines, with `#` marks for underlined headings. A block of code counts as one line."""
    for found in reversed(list(re.finditer(_UNDERLINED, source.masked(body), re.MULTILINE))):
        marks = "#" if found[2][0] == "=" else "##"
        body = f"{body[: found.start()]}{marks} {body[found.start() : found.end(1)]}{body[found.end() :]}"
    return [line for _, line in source.split(r"\n", body)]
