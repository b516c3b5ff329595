import pytest

from lector.adapters.materials.manifest import Manifest
from lector.scoring.errors import LectorError


@pytest.fixture
def manifest(tmp_path):
    (tmp_path / "decks").mkdir()
    for name in "abc":
        (tmp_path / "decks" / f"{name}.pdf").write_text(name)

    def write(*rows):
        (tmp_path / "manifest.csv").write_text("\n".join(["course,contents_id,version,file", *rows]))
        return Manifest(tmp_path / "manifest.csv")

    return write


def test_courses_decks_and_revisions(manifest):
    rows = [
        "SP 1,x,10,decks/b.pdf",
        "urn:c:2,y,,decks\\c.pdf",
        "SP 1,x,9,decks/a.pdf",
        "SP 1,x,9,decks/a.pdf",
    ]
    first, second = (source.listing() for source in manifest(*rows).courses())
    assert (first.course.id, first.course.ids) == ("urn:lector:course:SP%201", ("SP 1",))
    (deck,) = first.decks
    assert (deck.key, deck.ids, deck.name) == ("x", ("x",), "b.pdf")
    assert [(label, path.read_text()) for label, path in deck.revisions] == [("9", "a"), ("10", "b")]
    assert (second.course.id, second.decks[0].revisions, second.decks[0].name) == ("urn:c:2", (), "c.pdf")


def test_a_change_to_an_old_revision_shows(manifest, tmp_path):
    (source,) = manifest("c,x,1,decks/a.pdf", "c,x,2,decks/b.pdf").courses()
    before = source.listing().decks[0].fingerprint
    (tmp_path / "decks" / "a.pdf").write_text("fixed")
    assert source.listing().decks[0].fingerprint != before


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("c,y,1,decks/gone.pdf", r"line 4: .*gone\.pdf cannot be read"),
        ("c,x,1,decks/b.pdf", "line 4: line 2 gives another file"),
        ("c,,1,decks/b.pdf", "line 4: contents_id is empty"),
        ("c,y,1,decks", "line 4: decks is not a deck"),
    ],
)
def test_a_bad_row_stops_its_own_course_alone(manifest, row, message):
    broken, sound = manifest("c,x,1,decks/a.pdf", "d,z,1,decks/c.pdf", row).courses()
    assert len(sound.listing().decks) == 1
    with pytest.raises(LectorError, match=message):
        broken.listing()


def test_an_emptied_manifest_deletes_nothing(manifest):
    with pytest.raises(LectorError, match="lists no decks"):
        manifest().courses()


def test_opaque_versions_keep_the_order_of_their_rows(manifest):
    (source,) = manifest("c,x,f3a9,decks/a.pdf", "c,x,0b1c,decks/b.pdf").courses()
    assert source.listing().decks[0].name == "b.pdf"
