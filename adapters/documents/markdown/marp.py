"""Splits Marp's Markdown: at rulers that are not nested, and at the headings that `headingDivider` names."""

import re
from html import escape

from markdown_it import MarkdownIt

from lector.adapters.documents.markdown import source

_BLOCKS = MarkdownIt("commonmark").enable("table").disable("inline")
_IMAGE = r"!\[([^\]\n]*)\]\((?:<([^>\n]*)>|((?:[^\s()]|\([^\s()]*\))*))[^)\n]*\)"
_SIZE = re.compile(r"(w|width|h|height):(\d+)(?:px)?")
_KEYWORD = re.compile(
    r"(?:w|width|h|height):.*|[\d.]+%|(?:bg|fit|auto|cover|contain|vertical|center|left|right|blur|brightness"
    r"|contrast|drop-shadow|grayscale|hue-rotate|invert|opacity|saturate|sepia)(?::.*)?"
)


def split(text: str) -> list[str]:
    settings, body = source.front_matter(text)
    for comment in source.comments(body):
        settings |= source.read_settings(comment) if "headingDivider" in comment else {}
    dividers = _dividers(settings.get("headingDivider"))
    body = source.substitute(r"(?s)^ {0,3}<style\b.*?</style>", "", source.without_comments(body))
    lines, slides, start = body.split("\n"), [], 0
    for index, token in enumerate(_BLOCKS.parse(body)):
        is_ruler = token.type == "hr" and token.level == 0
        if token.map and (is_ruler or (index and token.type == "heading_open" and token.tag in dividers)):
            slides.append(lines[start : token.map[0]])
            start = token.map[1] if is_ruler else token.map[0]
    return [_slide("\n".join(slide)) for slide in (*slides, lines[start:])]


def _dividers(setting: object) -> set[str]:
    """Return the tags of the headings that start a slide: those listed, or all down to one level."""
    if isinstance(setting, list):
        return {f"h{level}" for level in setting if isinstance(level, str)}
    deepest = int(setting) if isinstance(setting, str) and re.fullmatch("[1-6]", setting) else 0
    return {f"h{level}" for level in range(1, deepest + 1)}


def _slide(text: str) -> str:
    """Turn the keywords in images' alt text into a size, and move backgrounds below the text."""
    backgrounds = []

    def image(found: re.Match[str]) -> str:
        words, address = found[1].split(), found[2] or found[3] or ""
        if "bg" in words:
            backgrounds.append(source.background(address))
            return ""
        alt = " ".join(word for word in words if not _KEYWORD.fullmatch(word))
        sizes = filter(None, map(_SIZE.fullmatch, words))
        attributes = " ".join(f"{'width' if size[1][0] == 'w' else 'height'}={size[2]}" for size in sizes)
        return f"![{alt}](<{escape(address)}>)" + (f"{{{attributes}}}" if attributes else "")

    return source.substitute(_IMAGE, image, text) + "".join(backgrounds)
