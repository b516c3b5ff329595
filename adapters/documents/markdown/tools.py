"""Names the tools whose Markdown we split."""

from typing import Literal

MarkdownTool = Literal["plain", "marp", "quarto", "pandoc", "reveal.js", "remark", "slidev"]
