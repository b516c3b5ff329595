"""Writes plain SVG, with no script, style sheet, id or outside resource."""

import re
from collections.abc import Iterable
from html import escape

INK = "#1f2933"
NOT_XML = re.compile("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]")


def document(width: int, height: int, title: str, described: str, parts: Iterable[str]) -> str:
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="13" fill="{INK}">',
            f"<title>{text(title)}</title><desc>{text(described)}</desc>",
            '<rect width="100%" height="100%" fill="#fff"/>',
            *parts,
            "</svg>\n",
        ]
    )


def text(content: str) -> str:
    return escape(NOT_XML.sub(" ", content))
