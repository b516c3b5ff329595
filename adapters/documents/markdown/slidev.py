"""Splits Slidev's Markdown: at `---`, which may also open a slide's own front matter."""

import re

from lector.adapters.documents.markdown import source

_SEPARATOR = r"^---(?:\n(?=[^\n]*\S)(?:.*\n)*?---[ \t]*$|.*$)"
_YAML_BLOCK = re.compile(r"\s*```ya?ml[ \t]*\n(.*?)```", re.DOTALL)
_SLOTS_AND_SNIPPETS = r"^::[ \t]*[\w.-]+[ \t]*::[ \t]*$|^<<< .*$|^[ \t]*:{2,}(?:[\w-]+(?:\{.*\})?)?[ \t]*$"
_COMPONENT = r"""</?(?:template|[A-Z]\w*|[a-z]+[-:][\w:-]+)(?:\s(?:"[^"]*"|'[^']*'|[^<>"'])*)?/?>"""
# An address from the root names a file in the folder `public`.
_ROOT = r"""(?:(?<=\]\()|(?<=src=["']))/(?!/)"""


def split(text: str) -> list[str]:
    text = source.substitute(r"^---[ \t]+$", "---", text.lstrip("\n"))
    slides = []
    for separator, content in source.split(_SEPARATOR, text):
        settings = source.front_matter(separator)[0]
        if "\n" not in separator:
            if not content.removeprefix("\n"):
                continue
            if block := _YAML_BLOCK.match(content):
                settings, content = source.read_settings(block[1]), content[block.end() :]
        if not (source.is_on(settings.get("hide")) or source.is_on(settings.get("disabled"))):
            slides.append(
                _shown(content + source.background(settings.get("image") or settings.get("background")))
            )
    return slides


def _shown(text: str) -> str:
    text = source.substitute(f"{_SLOTS_AND_SNIPPETS}|{_COMPONENT}", "", source.without_comments(text))
    text = source.substitute(r"(?<=\$\$)[ \t]*\{[\d|,al -]+\}(?:\{.*\})?[ \t]*$", "", text)
    return source.substitute(_ROOT, "public/", text)
