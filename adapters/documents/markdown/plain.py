"""Splits Markdown that was written for no tool in particular, at `---` lines."""

from lector.adapters.documents.markdown import source

# Also straight below a line of text, which CommonMark would take for an underlined heading.
SEPARATOR = r"^ {0,3}-{3,}[^\S\n]*$"


def split(text: str) -> list[str]:
    _, body = source.front_matter(text, certain=False)
    slides = source.without_blank_ends([slide for _, slide in source.split(SEPARATOR, body)])
    return [source.without_comments(slide) for slide in slides]
