"""Every type of PowerPoint file is read, and a damaged part costs no more than itself."""

from zipfile import ZipFile

import pytest

from lector.adapters.documents.formats import read_deck
from tests.adapters.documents.office_files import presentation

TITLES = ["Queues", "Stacks", "Trees"]


def rewritten(folder, part, change, name="deck.pptx"):
    """`change` turns the part's bytes into new ones, or into None to remove it."""
    presentation(*TITLES).save(folder / "sound.pptx")
    with ZipFile(folder / "sound.pptx") as sound, ZipFile(folder / name, "w") as target:
        assert part in sound.namelist()
        for entry in sound.namelist():
            if (content := change(sound.read(entry)) if entry == part else sound.read(entry)) is not None:
                target.writestr(entry, content)
    return read_deck(folder / name)


@pytest.mark.parametrize(
    "name",
    [
        *("show-renamed.pptx", "strict.pptx", "chart-null-rel.pptx"),
        *("ignored-formats/show.ppsx", "ignored-formats/template.potx"),
    ],
)
def test_files_after_bug_reports(shared, name):
    deck = read_deck(shared / "failing" / name)
    assert [slide.title for slide in deck.slides] == ["Cell membrane", "Mitochondria", "Ribosomes"]
    assert "damaged parts on page 2" in deck.warning if "chart" in name else deck.warning is None


@pytest.mark.parametrize(
    ("suffix", "kind"), [(".pptm", b"presentation"), (".ppsm", b"slideshow"), (".potm", b"template")]
)
def test_files_with_macros(tmp_path, suffix, kind):
    def retyped(types):
        usual = b"openxmlformats-officedocument.presentationml.presentation.main"
        assert usual in types
        return types.replace(usual, b"ms-powerpoint.%s.macroEnabled.main" % kind)

    deck = rewritten(tmp_path, "[Content_Types].xml", retyped, f"deck{suffix}")
    assert ([slide.title for slide in deck.slides], deck.warning) == (TITLES, None)


DAMAGE = pytest.mark.parametrize("change", [lambda _: None, lambda xml: xml[:200]], ids=["lost", "cut"])


@DAMAGE
def test_a_damaged_slide_keeps_its_number(tmp_path, change):
    deck = rewritten(tmp_path, "ppt/slides/slide2.xml", change)
    assert [slide.title for slide in deck.slides] == ["Queues", "", "Trees"]
    assert deck.warning.startswith("deck.pptx has damaged parts on page 2,")


@DAMAGE
@pytest.mark.parametrize(
    "part",
    [
        *("ppt/slides/_rels/slide2.xml.rels", "ppt/slideLayouts/slideLayout2.xml", "docProps/core.xml"),
        *("ppt/slideMasters/slideMaster1.xml", "ppt/theme/theme1.xml"),
    ],
)
def test_a_damaged_part_without_text_costs_nothing(tmp_path, part, change):
    assert [slide.title for slide in rewritten(tmp_path, part, change).slides] == TITLES
