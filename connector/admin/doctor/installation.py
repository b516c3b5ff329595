"""Checks that the libraries can be imported, and that Tesseract reads a page."""

from collections.abc import Iterator

from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.tesseract import INSTALL, Tesseract
from lector.adapters.libraries import broken_libraries
from lector.connector.admin.doctor.findings import Finding

_TRIAL = "Reading time"


def check_libraries() -> Iterator[Finding]:
    return (Finding("FAILED", "Library", line) for line in broken_libraries())


def check_tesseract(limits: DeckLimits) -> Finding:
    tesseract = Tesseract(limits)
    if not limits.ocr_languages:
        return Finding("ok", "Tesseract", "turned off by decks.ocr_languages, so scans are not read")
    if not tesseract.languages:
        wanted = ", ".join(limits.ocr_languages)
        return Finding("ok", "Tesseract", f"is not installed for {wanted}; to read scans, {INSTALL}")
    from PIL import Image, ImageDraw

    page = Image.new("L", (600, 200), "white")
    ImageDraw.Draw(page).text((40, 60), _TRIAL, font_size=48)
    if not tesseract.read(page):
        return Finding("warning", "Tesseract", "did not read a trial page; reinstall it")
    missing = [language for language in limits.ocr_languages if language not in tesseract.languages]
    lacks = f"; it lacks {', '.join(missing)}" * bool(missing)
    return Finding("ok", "Tesseract", f"read a trial page, with {', '.join(tesseract.languages)}{lacks}")
