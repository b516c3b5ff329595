"""Converts an office file to the PDF that is shown, and parses that PDF's pages into slides."""

import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from lector.adapters.documents.limits import DeckLimits, UnreadableDeck, check_archive
from lector.adapters.documents.office.libreoffice import export_pdf, find_program
from lector.adapters.documents.office.suffixes import POWERPOINT_SUFFIXES
from lector.adapters.documents.pdf import deck as pdf_deck
from lector.adapters.documents.pdf.pdfium import open_pdf
from lector.adapters.documents.powerpoint.shown import copy_as_shown
from lector.scoring.slides import Section, Slide

_ARCHIVES = (".odp", ".otp", ".key", ".docx", ".docm", ".dotx", ".odt", ".ott")


def read_slides(
    path: Path, limits: DeckLimits, warn: Callable[[str], object]
) -> tuple[list[Slide], list[Section]]:
    with TemporaryDirectory(prefix="lector-") as folder:
        pdf = Path(folder, "deck.pdf")
        convert(path, pdf, limits)
        return pdf_deck.read_slides(pdf, limits, warn)


def convert(path: Path, target: Path, limits: DeckLimits) -> None:
    """Write the file as a PDF without notes or hidden slides. A PPTX file's slides keep their numbers."""
    suffix = path.suffix.lower()
    find_program(suffix, limits)
    if suffix in _ARCHIVES:
        check_archive(path, limits)
    with TemporaryDirectory(prefix="lector-") as folder:
        source = Path(folder, "deck.pptx" if suffix in POWERPOINT_SUFFIXES else f"deck{suffix}").absolute()
        slides = None
        if suffix in POWERPOINT_SUFFIXES:
            slides = copy_as_shown(path, source, limits)
        else:
            shutil.copyfile(path, source)
        pdf = export_pdf(source, limits)
        with open_pdf(pdf) as document:
            pages = len(document)
        limits.check_pages(pages)
        if slides not in (None, pages):
            raise UnreadableDeck(f"has {slides} slides, but LibreOffice made {pages} pages; save it as PDF")
        shutil.copyfile(pdf, target)
