"""Finds a PPTX file's hidden slides, and blanks them so that the other slides keep their numbers."""

import json
import shutil
from pathlib import Path

from pptx.oxml.slide import CT_Slide
from pptx.slide import Slide

from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.powerpoint.deck import open_presentation


def write_hidden_pages(path: Path, target: Path, limits: DeckLimits) -> None:
    slides = open_presentation(path, limits).slides
    target.write_text(json.dumps([page for page, slide in enumerate(slides, 1) if _is_hidden(slide)]))


def copy_with_hidden_slides_blank(path: Path, target: Path, limits: DeckLimits) -> int:
    """Copy a deck, with an empty slide in place of each hidden one, and return the number of slides."""
    presentation = open_presentation(path, limits)
    hidden = [slide.element for slide in presentation.slides if _is_hidden(slide)]
    for element in hidden:
        element.clear()
        element.extend(CT_Slide.new())
        element.set("showMasterSp", "0")
    if hidden:
        presentation.save(str(target))
    else:
        shutil.copyfile(path, target)
    return len(presentation.slides)


def _is_hidden(slide: Slide) -> bool:
    return slide.element.get("show") in ("0", "false")
