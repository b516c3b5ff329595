"""Searches and edits Markdown source without touching its code and comments, and reads its settings."""

import re
from collections.abc import Callable
from html import escape
from typing import Any

import yaml

Settings = dict[str, Any]

_LITERAL = re.compile(
    r"^[ \t>]*(?:(?:[-*+]|\d+[.)]) +)?(?P<fence>`{3,}(?=[^`\n]*$)|~{3,})[^\n]*"
    r"(?:\n.*?^[ \t>]*(?P=fence)[`~]*[ \t]*$|.*)"
    r"|(?<![`\\])(?P<ticks>`++)[^\n]+?(?<!`)(?P=ticks)(?!`)"
    r"|<!--(?P<comment>.*?)-->",
    re.MULTILINE | re.DOTALL,
)
# Settings from the first line on: a first slide that merely follows a `---` is no front matter.
_FRONT_MATTER = re.compile(
    r"\A\s*---+[ \t]*\n((?:#.*\n(?=[a-z#]))*[A-Za-z][\w-]*:.*\n"
    r"(?:(?:[\w-]+:.*|[ \t#-].*|)\n)*?)---+[ \t]*(?:\n|\Z)"
)
_ANY_FRONT_MATTER = re.compile(r"\A\s*---+[ \t]*\n((?:.*\n)*?)(?:---+|\.\.\.)[ \t]*(?:\n|\Z)")
_SETTING = re.compile(r"^([\w-]+):[ \t]*(.*?)[ \t]*$", re.MULTILINE)


def masked(text: str) -> str:
    """Return text of the same length, in which each character of code or of a comment is a NUL."""
    return _LITERAL.sub(lambda found: "\0" * len(found[0]), text)


def substitute(pattern: str, replacement: str | Callable[[re.Match[str]], str], text: str) -> str:
    """Replace the matches outside code and comments. `^` and `$` match at each line."""
    parts, end = [], 0
    for found in re.finditer(pattern, masked(text), re.MULTILINE):
        parts += [text[end : found.start()], replacement(found) if callable(replacement) else replacement]
        end = found.end()
    return "".join([*parts, text[end:]])


def split(pattern: str, text: str) -> list[tuple[str, str]]:
    """Split at the matches outside code and comments. Return each part, after the match that starts it."""
    parts, separator, end = [], "", 0
    for found in re.finditer(pattern, masked(text), re.MULTILINE):
        parts.append((separator, text[end : found.start()]))
        separator, end = found[0], found.end()
    return [*parts, (separator, text[end:])]


def comments(text: str) -> list[str]:
    return [found["comment"].strip() for found in _LITERAL.finditer(text) if found["comment"]]


def without_comments(text: str, replacement: str = "") -> str:
    return _LITERAL.sub(lambda found: found[0] if found["comment"] is None else replacement, text)


def edit_fences(edit: Callable[[str], str], text: str) -> str:
    """Pass each fenced block of code, with its fences, through `edit`."""
    return _LITERAL.sub(lambda found: edit(found[0]) if found["fence"] else found[0], text)


def without_blank_ends(slides: list[str]) -> list[str]:
    """Drop the slide that a separator at the very start or end of the file would open."""
    return [slide for at, slide in enumerate(slides) if slide.strip() or 0 < at < len(slides) - 1]


def front_matter(text: str, *, certain: bool = True) -> tuple[Settings, str]:
    """Return the settings at the top of a file, and the rest.

    `certain` says that the tool takes whatever lies between two opening `---` lines for settings.
    """
    found = (_ANY_FRONT_MATTER if certain else _FRONT_MATTER).match(text)
    return (read_settings(found[1]), text[found.end() :]) if found else ({}, text)


def read_settings(text: str) -> Settings:
    """Parse YAML with every value as text. Of faulty YAML, which some tools accept, read `key: value`."""
    try:
        settings = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        return dict(_SETTING.findall(text))
    return settings if isinstance(settings, dict) else {}


def is_on(value: object) -> bool:
    return isinstance(value, str) and value.strip().lower() in ("true", "yes", "t", "fenced")


def title_slide(settings: Settings) -> list[str]:
    """Return the slide that is made from the front matter, or none if that has no title."""
    title = _names(settings.get("title"))
    lines = [
        name for key in ("subtitle", "author", "institute", "date") for name in _names(settings.get(key))
    ]
    shown = (line for line in lines if not re.fullmatch("today|now|last-modified|`r .*`", line))
    return ["\n\n".join([f"# {title[0]}", *shown])] if title else []


def _names(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    names = (one.get("name") if isinstance(one, dict) else one for one in values)
    return [" ".join(name.split()) for name in names if isinstance(name, str) and name.strip()]


def background(address: object) -> str:
    """Return source that shows a slide's background as a picture, or nothing if there is none."""
    return (
        f'\n\n<img class="background" src="{escape(address)}">\n'
        if address and isinstance(address, str)
        else ""
    )
