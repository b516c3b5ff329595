"""Splits the Markdown of remark and xaringan: at `---`, and at `--` for a step that adds to a slide."""

import re
from textwrap import dedent

from lector.adapters.documents.markdown import source
from lector.adapters.documents.markdown.pandoc_blocks import shown_code

_PROPERTY = re.compile(r"\n*([-\w]+):([^$\n]*)$", re.MULTILINE | re.ASCII)
_CLASS_OR_BRACKET = re.compile(r"(?<!\\)(?:\.[A-Za-z_-][\w-]*)+\[|[\[\]]", re.ASCII)
_MACRO = r"!\[:[^\]\n]*\]"
_CONTENT = "{{content}}"


def split(text: str) -> list[str]:
    settings, body = source.front_matter(dedent(text), certain=False)
    slides = source.title_slide(settings) if _has_title_slide(settings) else []
    named: dict[str, str] = {}
    layout = previous = ""
    for separator, part in source.split(r"^---?[ \t]*$", body):
        properties, content = _properties(source.split(r"^\?\?\?[ \t]*$", part)[0][1])
        if source.is_on(properties.get("exclude")):
            continue
        is_layout = source.is_on(properties.get("layout"))
        if properties.get("layout") == "false":
            layout = ""
        if separator.strip() == "--":
            template = previous
        else:
            template = named.get(properties.get("template", ""), "" if is_layout else layout)
        before, _, after = template.partition(_CONTENT)
        previous = named[properties.get("name") or "\0"] = before + content + after
        if is_layout:
            layout = previous
        else:
            picture = re.search(r"""url\(["']?([^"')]+)""", properties.get("background-image", ""))
            slides.append(_shown(previous) + source.background(picture and picture[1]))
    return slides


def _has_title_slide(settings: source.Settings) -> bool:
    output = settings.get("output")
    options = output.get("xaringan::moon_reader") if isinstance(output, dict) else None
    return bool(output) and (not isinstance(options, dict) or source.is_on(options.get("seal", "true")))


def _properties(text: str) -> tuple[dict[str, str], str]:
    """Return a slide's properties, from its first lines and its comments, and its content."""
    found = [one for comment in source.comments(text) if (one := _PROPERTY.fullmatch(comment))]
    text = source.without_comments(text)
    while line := _PROPERTY.match(text):
        found.append(line)
        text = text[line.end() :]
    return {one[1]: one[2].strip() for one in found}, text.removeprefix("\n")


def _shown(text: str) -> str:
    text = source.edit_fences(lambda code: shown_code(code, echo=True), text.replace(_CONTENT, ""))
    return _without_classes(source.substitute(_MACRO, "![]", text))


def _without_classes(text: str) -> str:
    """Replace each `.class[content]` with its content."""
    opened: list[re.Match[str]] = []
    cuts = []
    for found in _CLASS_OR_BRACKET.finditer(source.masked(text)):
        if found[0] != "]":
            opened.append(found)
        elif opened and (start := opened.pop())[0] != "[":
            gap = "\n\n" if "\n" in text[start.end() : found.start()] else ""
            cuts += [(start.span(), gap), (found.span(), gap)]
    for (begin, end), gap in sorted(cuts, reverse=True):
        text = text[:begin] + gap + text[end:]
    return text
