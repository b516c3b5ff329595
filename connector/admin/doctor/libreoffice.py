"""Checks that LibreOffice converts a deck, which office files need in order to be shown."""

from collections.abc import Sequence

from lector.adapters.documents.formats import CONVERTED_SUFFIXES
from lector.adapters.documents.limits import DeckLimits, UnreadableDeck
from lector.adapters.documents.office.libreoffice import OFFICE_SUFFIXES, LibreOfficeUnavailable, find_program
from lector.adapters.documents.office.trial import convert_trial_deck
from lector.adapters.materials.base import DeckFile
from lector.connector.admin.doctor.findings import Finding

_SUBJECT = "LibreOffice"


def check_libreoffice(files: Sequence[DeckFile], limits: DeckLimits) -> Finding:
    suffixes = [suffix for file in files if (suffix := file.path.suffix.lower()) in OFFICE_SUFFIXES]
    try:
        for suffix in set(suffixes) or {".pptx"}:
            find_program(suffix, limits)
        convert_trial_deck(limits)
    except LibreOfficeUnavailable as error:
        return _not_working(error.fault, error.remedy, suffixes)
    except UnreadableDeck:
        remedy = "reinstall it, or raise decks.max_conversion_megabytes or decks.max_conversion_seconds"
        return _not_working("did not convert a trial deck", remedy, suffixes)
    return Finding("ok", _SUBJECT, "converted a trial deck")


def _not_working(fault: str, remedy: str, suffixes: Sequence[str]) -> Finding:
    if not suffixes:
        return Finding("ok", _SUBJECT, f"{fault}, and no deck needs it")
    unread = sum(suffix in CONVERTED_SUFFIXES for suffix in suffixes)
    counts = f"decks shown as text only: {len(suffixes) - unread:,}, and not read: {unread:,}"
    return Finding("warning", _SUBJECT, f"{fault} ({counts}); {remedy}")
