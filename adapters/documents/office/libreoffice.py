"""Runs LibreOffice on one file, with a throwaway profile and within limits."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from lector.adapters.documents.limits import DeckLimits, UnreadableDeck
from lector.adapters.documents.office import confinement
from lector.adapters.documents.office.confined import run_confined
from lector.adapters.documents.office.suffixes import FILTERS

_INSTALL = "install it (on Debian, libreoffice-impress, -writer and -math) and restart Lector"

OFFICE_SUFFIXES = tuple(FILTERS)

_PDF_OPTIONS = {
    "ExportNotes": False,  # Comments.
    "ExportNotesInMargin": False,
    "ExportNotesPages": False,
    "ExportHiddenSlides": False,
    "ExportFormFields": False,
    "IsAddStream": False,  # The original file, as an attachment.
    "UseTransitionEffects": False,
    "ExportBookmarks": True,
    "UseTaggedPDF": True,
}
_PROFILE = {
    "Common/Security/Scripting": {
        "DisableMacrosExecution": True,
        "MacroSecurityLevel": 3,
        "DisableActiveContent": True,
        "BlockUntrustedRefererLinks": True,
    },
    "Writer/Content/Update": {"Link": 2},  # Never.
}
# Stand-ins for fonts that are not installed. The system's own choice, DejaVu, is so wide that text overflows.
_STAND_INS = {
    "Carlito": ("Aptos", "Aptos Display", "Aptos Light", "Aptos Narrow", "Calibri Light", "Gill Sans MT"),
    "Liberation Sans": ("Tahoma", "Segoe UI", "Trebuchet MS", "Helvetica Neue"),
    "Liberation Mono": ("Consolas", "Aptos Mono"),
}


class LibreOfficeUnavailable(UnreadableDeck):
    def __init__(self, fault: str = "is not installed", remedy: str = _INSTALL) -> None:
        super().__init__(f"needs LibreOffice, which {fault}; {remedy}")
        self.fault, self.remedy = fault, remedy


def find_program(suffix: str, limits: DeckLimits) -> Path:
    """Return the LibreOffice on PATH. Raises LibreOfficeUnavailable if none may convert such a file."""
    found = shutil.which("soffice") if sys.platform != "win32" else None
    if found is None:
        raise LibreOfficeUnavailable
    program = Path(found).resolve()
    # Distributions pack Impress and Writer apart, and each brings its part of the registry.
    registry = program.parents[1] / "share/registry"
    if registry.is_dir() and not (registry / f"{FILTERS[suffix][1]}.xcd").exists():
        raise LibreOfficeUnavailable
    # The profile does not stop every link: an ODP file's pictures are fetched in spite of it.
    if not (confinement.is_available() or limits.convert_unconfined):
        raise LibreOfficeUnavailable(
            "cannot be kept from the network and other files here",
            "use Linux with Landlock and libseccomp, or set decks.convert_unconfined if you trust every deck",
        )
    return program


def export_pdf(source: Path, limits: DeckLimits) -> Path:
    """Write a PDF beside `source` and return it. Blocks; raises UnreadableDeck.

    `source` has an absolute path, and lies alone in a temporary folder: LibreOffice may use all of that
    folder and keeps its profile there, so any number can run at once.
    """
    folder = source.parent
    import_filter, application = FILTERS[source.suffix]
    options = {name: {"type": "boolean", "value": json.dumps(on)} for name, on in _PDF_OPTIONS.items()}
    command = [
        str(find_program(source.suffix, limits)),
        f"-env:UserInstallation={_write_profile(folder / 'profile').as_uri()}",
        *("--headless", "--norestore", f"--infilter={import_filter}"),
        *("--convert-to", f"pdf:{application}_pdf_Export:{json.dumps(options)}"),
        *("--outdir", str(folder), str(source)),
    ]
    status = _run(command, folder, limits)
    pdf = source.with_suffix(".pdf")
    if status or not pdf.is_file() or pdf.is_symlink():
        raise UnreadableDeck(
            f"is damaged, encrypted or too large for LibreOffice; save it again as {source.suffix} "
            "without a password, or raise max_conversion_megabytes"
        )
    return pdf


def _write_profile(profile: Path) -> Path:
    items = "".join(
        f'<item oor:path="/org.openoffice.Office.{path}">'
        f'<prop oor:name="{name}" oor:op="fuse"><value>{json.dumps(value)}</value></prop></item>'
        for path, values in _PROFILE.items()
        for name, value in values.items()
    )
    (profile / "user").mkdir(parents=True)
    (profile / "user/registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'
    )
    return profile


def _write_font_settings(path: Path) -> Path:
    aliases = "".join(
        f'<alias binding="same"><family>{font}</family><accept><family>{stand_in}</family></accept></alias>'
        for stand_in, fonts in _STAND_INS.items()
        for font in fonts
    )
    path.write_text(f"<fontconfig>{aliases}<include>/etc/fonts/fonts.conf</include></fontconfig>")
    return path


def _run(command: list[str], folder: Path, limits: DeckLimits) -> int:
    fonts = {}
    if Path("/etc/fonts/fonts.conf").exists():
        fonts["FONTCONFIG_FILE"] = str(_write_font_settings(folder / "fonts.conf"))
    seconds = limits.max_conversion_seconds
    try:
        return run_confined(command, folder, limits.max_conversion_megabytes, seconds, fonts)
    except subprocess.TimeoutExpired:
        raise UnreadableDeck(
            f"took over {seconds:g} s to convert; save it as PDF or raise max_conversion_seconds"
        ) from None
