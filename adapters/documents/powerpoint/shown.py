"""Prepares a PPTX file for LibreOffice, so that its PDF shows what PowerPoint would."""

import json
from pathlib import Path

from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.oxml.slide import CT_Slide

from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.powerpoint.deck import is_hidden
from lector.adapters.documents.powerpoint.package import open_presentation
from lector.adapters.documents.powerpoint.text import Element, find, find_all

_NO_BULLET = f"<a:pPr {nsdecls('a')}><a:buNone/></a:pPr>"


def write_hidden_pages(path: Path, target: Path, limits: DeckLimits) -> None:
    slides = open_presentation(path, limits)[0].slides
    target.write_text(json.dumps([page for page, slide in enumerate(slides, 1) if is_hidden(slide)]))


def copy_as_shown(path: Path, target: Path, limits: DeckLimits) -> int:
    """Copy a deck, and return its number of slides. A hidden slide becomes blank, to keep the numbering."""
    presentation, _ = open_presentation(path, limits)
    for slide in presentation.slides:
        if is_hidden(slide):
            slide.element.clear()
            slide.element.extend(CT_Slide.new())
            slide.element.set("showMasterSp", "0")
        else:
            _use_pictures_of_equations(slide.element)
    presentation.save(str(target))
    return len(presentation.slides)


def _use_pictures_of_equations(slide: Element) -> None:
    """LibreOffice drops an equation within text, but PowerPoint saves a picture of each box that has one."""
    for alternatives in find_all(slide, ".//{*}AlternateContent"):
        fallback = find(alternatives, "{*}Fallback/*")
        has_equation = find(alternatives, "{*}Choice//{*}oMath") is not None
        if has_equation and fallback is not None and find(fallback, ".//a:blip") is not None:
            alternatives.getparent().replace(alternatives, fallback)
            # Its one blank paragraph would get a bullet, beside the bullet in the picture.
            for paragraph in find_all(fallback, "p:txBody/a:p"):
                paragraph[:] = [parse_xml(_NO_BULLET), *find_all(paragraph, "a:r")]
