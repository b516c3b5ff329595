"""Runs LibreOffice on one file, with a throwaway profile and within limits."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from lector.adapters.documents.limits import MEGABYTE, DeckLimits, UnreadableDeck
from lector.adapters.documents.office import confinement

_INSTALL = "install it (on Debian, libreoffice-impress, -writer and -math) and restart Lector"

# Naming the import filter stops LibreOffice from reading a file as whatever its content resembles.
_FILTERS = {
    ".pptx": ("Impress MS PowerPoint 2007 XML", "impress"),
    ".ppt": ("MS PowerPoint 97", "impress"),
    ".odp": ("impress8", "impress"),
    ".docx": ("MS Word 2007 XML", "writer"),
}
OFFICE_SUFFIXES = tuple(_FILTERS)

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
_LAUNCHER = (sys.executable, "-P", "-m", "lector.adapters.documents.office.launcher")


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
    if registry.is_dir() and not (registry / f"{_FILTERS[suffix][1]}.xcd").exists():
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
    import_filter, application = _FILTERS[source.suffix]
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
    memory_bytes = int(limits.max_conversion_megabytes * MEGABYTE)
    # Our own environment holds secrets, such as the database's password.
    environment = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    environment |= {"HOME": str(folder), "TMPDIR": str(folder), "LC_ALL": "C.UTF-8"}
    if Path("/etc/fonts/fonts.conf").exists():
        environment["FONTCONFIG_FILE"] = str(_write_font_settings(folder / "fonts.conf"))
    with subprocess.Popen(
        [*_LAUNCHER, str(folder), str(memory_bytes), *command],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=environment,
        start_new_session=True,
    ) as launcher:
        try:
            return launcher.wait(limits.max_conversion_seconds)
        except subprocess.TimeoutExpired:
            raise UnreadableDeck(
                f"took over {limits.max_conversion_seconds:g} s to convert; "
                "save it as PDF or raise max_conversion_seconds"
            ) from None
        finally:
            with suppress(ProcessLookupError):
                os.killpg(launcher.pid, signal.SIGKILL)
