"""Splits the Markdown of reveal.js and reveal-md: at `---`, and at `--` or `----` for vertical slides."""

import re

from lector.adapters.documents.limits import UnreadableDeck
from lector.adapters.documents.markdown import source

_NOTES = r"(?i)^[ \t]*notes?:"
_BACKGROUND = re.compile(r"""data-background(?:-image)?=["']([^"']+)""")
_HIDDEN = re.compile(r"""data-visibility=["']?hidden""")


def split(text: str) -> list[str]:
    settings, body = source.front_matter(text, certain=False)
    slides = [body]
    for key, default in (("separator", r"^---[ \t]*$"), ("verticalSeparator", r"^(?:--|-{4,})[ \t]*$")):
        slides = [part for slide in slides for part in _split_at(_pattern(settings, key, default), slide)]
    shown = []
    for slide in source.without_blank_ends(slides):
        attributes = " ".join(comment for comment in source.comments(slide) if comment.startswith(".slide"))
        if not _HIDDEN.search(attributes):
            content = _split_at(_pattern(settings, "notesSeparator", _NOTES), slide)[0]
            picture = _BACKGROUND.search(attributes)
            shown.append(source.without_comments(content) + source.background(picture and picture[1]))
    return shown


def _split_at(pattern: str, text: str) -> list[str]:
    # Some authors separate their slides with a comment.
    if "<!--" in pattern:
        return re.sub(pattern, "\0", text, flags=re.MULTILINE).split("\0")
    return [part for _, part in source.split(pattern, text)]


def _pattern(settings: source.Settings, key: str, default: str) -> str:
    try:
        return re.compile(settings.get(key) or default).pattern
    except (re.error, TypeError):
        raise UnreadableDeck(
            f"has a `{key}` that is no regular expression; correct its front matter"
        ) from None
