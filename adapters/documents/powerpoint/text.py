"""Extracts the text of DrawingML paragraphs."""

from typing import TypeAlias

from lxml import etree

from lector.adapters.documents.normalize import GAP, is_finished, is_unfinished, is_variable, join_lines

Element: TypeAlias = etree._Element
NAMESPACES = {
    "a": "http://schemas.openxmlformats.org/drawingml/2006/main",
    "p": "http://schemas.openxmlformats.org/presentationml/2006/main",
    "r": "http://schemas.openxmlformats.org/officeDocument/2006/relationships",
    "c": "http://schemas.openxmlformats.org/drawingml/2006/chart",
    "dgm": "http://schemas.openxmlformats.org/drawingml/2006/diagram",
}
_SYMBOL_FONTS = ("Symbol", "Wingdings", "Webdings", "MT Extra")


def find(element: Element, path: str) -> Element | None:
    return element.find(path, NAMESPACES)


def find_all(element: Element, path: str) -> list[Element]:
    return list(element.iterfind(path, NAMESPACES))


def attribute(element: Element, path: str, name: str) -> str | None:
    found = find(element, path)
    return None if found is None else found.get(name)


def tag(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def lines(paragraph: Element) -> list[str]:
    """Cut a paragraph at its soft line breaks, except those in the middle of a sentence."""
    first, *rest = "".join(map(_piece, paragraph)).split("\v")
    found = [first]
    for line in rest:
        if is_unfinished(found[-1], line) or (line[:1].islower() and not is_finished(found[-1])):
            found[-1] = join_lines(found[-1], line)
        else:
            found.append(line)
    return found


def _piece(element: Element) -> str:
    match tag(element):
        case "br":
            return "\v"
        case "m" | "AlternateContent":  # An equation.
            written = "".join(map(str, element.itertext())).strip()
            return written if is_variable(written) else GAP
        case "r":
            return _run(element)
    return ""  # Properties, and fields, which hold the slide's number or the date.


def _run(run: Element) -> str:
    text: str = run.findtext("a:t", "", NAMESPACES).replace("_x000B_", "\v")
    if (attribute(run, "a:rPr/a:latin", "typeface") or "").startswith(_SYMBOL_FONTS) and text.strip():
        return GAP
    # An index or a footnote mark is no part of the word before it.
    return (
        f" {text} "
        if attribute(run, "a:rPr", "baseline") not in (None, "0", "0%") and len(text) < 6
        else text
    )
