import os
from datetime import date

import pytest

from lector.adapters.csv.datetimes import parse_time
from lector.adapters.materials.folder import FolderSource
from lector.scoring.errors import LectorError, UsageError


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "信号 2024").mkdir()
    (path / "01-intro.pdf").write_text("one")
    return path


def described(folder, text):
    (folder / "course.toml").write_text(text, encoding="utf-8-sig")
    return FolderSource(folder).listing()


def spans(*pairs):
    return tuple((parse_time(start, "UTC"), parse_time(end, "UTC")) for start, end in pairs)


def test_decks_in_natural_order_and_nothing_else(folder):
    for name in ["10.PDF", "２.pptx", "2-b.md", "か\u3099.md", "~$2.pptx", "._a.pdf", "README.md", "a.txt"]:
        (folder / name).touch()
    (folder / "10.key").touch()
    (folder / "drafts.pdf").mkdir()
    listing = FolderSource(folder, "Asia/Tokyo").listing()
    assert [deck.name for deck in listing.decks] == ["01-intro.pdf", "２.pptx", "2-b.md", "10.PDF", "が.md"]
    assert listing.warnings == (
        "a.txt is left out: to make a deck of one, save it as PDF.",
        "10.key is left out: 10.PDF is taken to be its export.",
    )
    assert listing.course.id == "urn:lector:course:%E4%BF%A1%E5%8F%B7%202024"
    assert (listing.course.title, listing.course.calendar.time_zone) == ("信号 2024", "Asia/Tokyo")


def test_office_files_are_decks_unless_their_export_is_beside_them(folder):
    for name in ["01-intro.PPT", "01-intro.docx", "a.docx", "~$a.docx", ".~lock.b.odp#", "b.odp", "c.ppt"]:
        (folder / name).touch()
    listing = FolderSource(folder).listing()
    assert [deck.name for deck in listing.decks] == ["01-intro.pdf", "a.docx", "b.odp", "c.ppt"]
    assert [warning.split()[0] for warning in listing.warnings] == ["01-intro.PPT", "01-intro.docx"]


def test_no_document_vanishes(shared):
    folder = shared / "failing/ignored-formats"
    listing = FolderSource(folder).listing()
    assert listing.warnings == ("notes.epub, w3.ipynb are left out: to make a deck of one, save it as PDF.",)
    unread = {path.name for path in folder.iterdir()} - {deck.name for deck in listing.decks}
    assert unread == {"notes.epub", "w3.ipynb"}


def test_documents_in_subfolders_are_named(folder):
    source = FolderSource(folder)
    assert source.listing().warnings == ()
    for name in ["week 2/a.pdf", "week 2/old/b.doc", "images/c.png", ".git/d.txt", "node_modules/e/f.md"]:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    listing = source.listing()
    assert listing.warnings == ("week 2/a.pdf, week 2/old/b.doc are left out: subfolders are not read.",)
    assert [deck.name for deck in listing.decks] == ["01-intro.pdf"]


@pytest.mark.parametrize(
    ("written", "tag"),
    [
        *{"en_us_wp": "en-US", "ja_kids": "ja", "de_du": "de", "en_wp": "en", "en_us_k12": "en-US"}.items(),
        *{"zh-hant-tw": "zh-Hant-TW", "es-419": "es-419", "ca_valencia": "ca-valencia"}.items(),
    ],
)
def test_a_language_becomes_a_well_formed_tag(folder, written, tag):
    (folder / "course.toml").write_text(f'language = "{written}"')
    assert FolderSource(folder).listing().course.language == tag


def test_an_unchanged_folder_is_not_read_again(folder):
    source = FolderSource(folder)
    first = source.listing()
    assert source.listing() is first
    (folder / "new").write_text("two")
    status = (folder / "01-intro.pdf").stat()
    os.utime(folder / "new", ns=(status.st_atime_ns, status.st_mtime_ns))
    (folder / "new").replace(folder / "01-intro.pdf")
    assert source.listing().decks[0].fingerprint != first.decks[0].fingerprint


def test_what_cannot_be_reached_is_not_deleted(folder):
    with pytest.raises(LectorError, match="gone cannot be read"):
        FolderSource(folder / "gone").listing()
    (folder / "02.pdf").symlink_to(folder / "unmounted")
    with pytest.raises(LectorError, match=r"02\.pdf cannot be read"):
        FolderSource(folder).listing()


def test_everything_that_course_toml_can_say(folder):
    (folder / "Course_1_LectureTime.csv").write_text(
        "lecture;starttime;endtime\n1;2024/3/25 10:00;2024/3/25 11:00"
    )
    listing = described(
        folder,
        """
        id = "https://example.org/c/1"
        title = "Signals"
        language = "JA"
        time_zone = "Europe/Berlin"
        first_day = 2024-03-20
        last_day = "2024/4/8"
        ids = [7, "SP101"]
        lectures = [{start = 2024-03-21T13:00:00Z, end = "2024-03-21 15:00"}]
        weekly = [{day = "Mon", start = "9:00", end = 10:30:00, skip = [2024-04-01]}]
        decks."01-intro" = {ids = "abc", chapters = [12, 11]}
        decks."02.pdf".ids = ["def"]
        topics = {pin = ["FFT"], merge = [["DFT", "discrete Fourier transform"]]}
        """,
    )
    course, deck = listing.course, listing.decks[0]
    assert (course.id, course.title, course.language) == ("https://example.org/c/1", "Signals", "ja")
    assert (course.ids, course.topics.pin) == (("7", "SP101"), ("FFT",))
    assert course.calendar.lectures == spans(
        ("2024-03-21 13:00", "2024-03-21 14:00"),
        ("2024-03-25 08:00", "2024-03-25 10:00"),
        ("2024-04-08 07:00", "2024-04-08 08:30"),
    )
    assert (deck.ids, deck.page_ids) == (("abc",), (12, 11))
    assert listing.warnings[0].endswith('decks."02.pdf" names no deck. The decks are 01-intro.pdf.')


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('timezone = "UTC"', r"did you mean time_zone\?\): the keys there are id, title"),
        ('time_zone = "Tokyo"', "time_zone: .* such as Asia/Tokyo"),
        ('id = "my course"', "id: must be an IRI"),
        ('language = "Japanese"', "language tag"),
        ('first_day = "01/02/2024"', "first_day: .*ambiguous"),
        ("first_day = 2024-02-01\nlast_day = 2024-01-01", "last_day"),
        ('weekly = [{day = "Mo", start = "9:00", end = "10:00"}]', r"weekly\[1\].day: must be one of monday"),
        ('weekly = [{day = "月", start = "9:00", end = "10:00"}]', "need a `first_day`"),
        ('lectures = [{start = "2024-04-08 9:00", end = "2024-04-08 8:00"}]', "must end after it starts"),
        ('[topics]\npin = "FFT"', "topics.pin: must be a list"),
        ("[topics]\npins = []", "the keys there are pin, hide, merge"),
        ('[decks.a.pdf]\nids = ["x"]', r'\[decks."a.pdf"\]'),
        ("title = Signals", "not valid TOML.*line 1"),
    ],
)
def test_a_wrong_key_or_value_is_named_with_what_is_valid(folder, text, message):
    with pytest.raises(UsageError, match=message):
        described(folder, text)


def test_a_bad_lecture_row_is_named(folder):
    (folder / "a_LectureTime.csv").write_text("date,start,end\n2024-04-08,9:00,10:30\n2024-04-15,9:00,\n")
    with pytest.raises(LectorError, match="line 3: the date is empty"):
        FolderSource(folder).listing()


def test_an_ended_course_wakes_when_its_description_changes(folder):
    (folder / "course.toml").write_text("last_day = 2024-07-31")
    source = FolderSource(folder)
    source.listing()
    assert source.last_day == date(2024, 7, 31)
    (folder / "course.toml").write_text("last_day = 2099-07-31 # extended")
    assert source.last_day is None


def test_the_manuals_example(folder, pytestconfig):
    page = (pytestconfig.rootpath / "docs" / "courses.md").read_text(encoding="utf-8")
    (folder / "notes.md").touch()
    listing = described(folder, page.partition("## course.toml")[2].split("```")[1].removeprefix("toml"))
    assert (len(listing.course.calendar.lectures), listing.warnings) == (16, ())
