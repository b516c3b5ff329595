from pathlib import Path

import pytest

from lector.adapters.documents.limits import DeckLimits
from lector.adapters.materials.base import DeckFile
from lector.connector.admin.doctor.libreoffice import check_libreoffice
from tests.adapters.documents.office_files import libreoffice  # noqa: F401


def finding(*names, **limits):
    files = [DeckFile(name, name, Path(name), 0, "") for name in names]
    return check_libreoffice(files, DeckLimits(**limits))


def test_the_remedy_is_named_only_if_a_deck_needs_it(monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert (finding("a.pdf").level, finding("a.pdf").text) == ("ok", "is not installed, and no deck needs it")
    needed = finding("a.pdf", "b.pptx", "c.PPTX", "d.docx")
    assert needed.level == "warning"
    assert "text only: 2, and not read: 1); install it" in needed.text


@pytest.mark.slow
@pytest.mark.usefixtures("libreoffice")
def test_a_trial_deck_is_converted():
    assert finding("a.pptx").text == "converted a trial deck"
    starved = finding("a.pptx", max_conversion_megabytes=10)
    assert starved.level == "warning" and "max_conversion_megabytes" in starved.text
