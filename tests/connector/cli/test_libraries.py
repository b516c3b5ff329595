"""A library that cannot be imported gives one line that says what to install."""

import os
import subprocess
import sys

import pytest

from lector.adapters import libraries
from lector.adapters.documents.limits import DeckLimits
from lector.connector.admin.doctor.installation import check_libraries, check_tesseract
from tests.adapters.documents.files import slide, write_pdf


@pytest.mark.slow
@pytest.mark.parametrize(
    ("library", "fault"),
    [("typer", "ImportError"), ("pydantic", "ImportError"), ("pypdfium2", "OSError")],
)
def test_a_command_names_the_library(tmp_path, library, fault):
    (tmp_path / f"{library}.py").write_text(f"raise {fault}('libx.so is missing')")
    (tmp_path / "course").mkdir()
    write_pdf(tmp_path / "course/a.pdf", [slide("Queues")])
    path = os.pathsep.join([str(tmp_path), *sys.path])
    done = subprocess.run(
        [sys.executable, "-c", "from lector.connector.cli.main import main; main()", "matrix", "course"],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (
        1,
        f"lector: The library {library} cannot be imported (libx.so is missing). "
        f'Install it with: pip install --force-reinstall "{library}"\n',
    )


def test_doctor_finds_it(monkeypatch):
    monkeypatch.setattr(libraries, "_CHECKED", ("msgspec", "pptx"))
    monkeypatch.setitem(sys.modules, "pptx", None)
    [finding] = check_libraries()
    assert finding.level == "FAILED" and '"python-pptx"' in str(finding)


def test_doctor_says_how_to_read_scans():
    assert "tesseract-ocr" in str(check_tesseract(DeckLimits(ocr_languages=("absent",))))
