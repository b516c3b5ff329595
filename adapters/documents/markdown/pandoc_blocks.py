"""Decides from their attributes whether pandoc and Quarto show a slide, a div or a block of code."""

import re
from dataclasses import dataclass
from typing import Self

from lector.adapters.documents.markdown import source

_VALUE = r""""[^"\n]*"|'[^'\n]*'|[^\s}"',]+"""
ATTRIBUTES = rf"\{{[ \t]*(?:(?:[.#][^\W\d][\w:.-]*+|-|[\w-]++=(?>{_VALUE}))[ \t,]*)+\}}"
_PAIR = re.compile(rf"([\w-]+) *= *({_VALUE})")
_SLIDE_FORMATS = ("revealjs", "html", "html:js")
_FENCE = re.compile(r"([^`~]*[`~]+)[ \t]*\{([^\n]*)\}[ \t]*\n(.*)", re.DOTALL)
_CELL_OPTION = re.compile(r"^[ \t]*(?:#|//|%%|--)\| ?(.*)\n", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Attributes:
    classes: tuple[str, ...] = ()
    pairs: tuple[tuple[str, str], ...] = ()

    @classmethod
    def parse(cls, text: str) -> Self:
        """Parse `{.class key="value"}`, or the bare class that may follow a div's colons."""
        pairs = tuple((key.removeprefix("data-"), value.strip("\"'")) for key, value in _PAIR.findall(text))
        return cls(tuple(re.findall(r"(?<![#\w-])[\w-]+", _PAIR.sub("", text))), pairs)

    def hides(self) -> bool:
        if "content-visible" in self.classes:
            return not self._conditions_hold()
        if "content-hidden" in self.classes:
            return self._conditions_hold() or any(key == "when-meta" for key, _ in self.pairs)
        return bool({"notes", "hidden"} & {*self.classes}) or ("visibility", "hidden") in self.pairs

    def layout(self) -> str:
        return next((name for name in ("columns", "column") if name in self.classes), "")

    def background(self) -> str:
        return source.background(dict(self.pairs).get("background-image"))

    def _conditions_hold(self) -> bool:
        """Judge the conditions for reveal.js slides that are made without a profile."""
        return all(
            (key.endswith("-format") and value in _SLIDE_FORMATS) == key.startswith("when-")
            for key, value in self.pairs
            if key.startswith(("when-", "unless-"))
        )


def shown_code(block: str, echo: bool) -> str:
    """Return what is shown of a fenced block. A cell is not run, and shows its code only with `echo`."""
    found = _FENCE.fullmatch(block)
    if not found:
        return block
    fence, header, rest = found.groups()
    if header.startswith("="):
        return rest.rpartition("\n")[0] if header == "=html" else ""
    if not re.match(r"\w+(?:[\s,]|$)", header):
        return f"{fence}{next(iter(Attributes.parse(header).classes), '')}\n{rest}"
    options = dict(Attributes.parse(header).pairs) | source.read_settings(
        "\n".join(_CELL_OPTION.findall(rest))
    )
    shown = source.is_on(options.get("echo", str(echo))) and source.is_on(options.get("include", "true"))
    return f"{fence}{header}\n{_CELL_OPTION.sub('', rest)}" if shown else ""
