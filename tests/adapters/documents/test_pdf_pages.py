import msgspec
import pypdfium2 as pdfium
import pytest
from PIL import Image, ImageChops, ImageOps

from lector.adapters.documents.pages.records import Bookmark, Overview, TextLayer
from lector.adapters.documents.pdf.download import write_download
from lector.adapters.documents.pdf.navigation import write_overview
from lector.adapters.documents.pdf.pictures import write_webp
from lector.adapters.documents.pdf.text_layer import write_text_layer
from tests.adapters.documents.files import slide, text, write_pdf


def layer(pdf, page=1):
    write_text_layer(pdf, pdf.with_suffix(".json"), page)
    return msgspec.json.decode(pdf.with_suffix(".json").read_bytes(), type=TextLayer)


def picture(pdf, width=720):
    write_webp(pdf, pdf.with_suffix(".webp"), 1, width)
    with Image.open(pdf.with_suffix(".webp")) as opened:
        return opened.convert("L")


def download(pdf):
    write_download(pdf, pdf.with_name("download.pdf"))
    return pdf.with_name("download.pdf")


def annotated(path, *annotations, entries=""):
    listed = "".join(f"<</Type/Annot/Rect [72 54 144 108]{annotation}>>" for annotation in annotations)
    return write_pdf(path, [slide("Queues"), slide("Stacks")], page_entries=f"/Annots [{listed}]{entries}")


def with_catalog(pdf, entries, *objects):
    """Adds entries to the catalog, and objects numbered from 90."""
    more = "".join(f"{at} 0 obj\n{content}\nendobj\n" for at, content in enumerate(objects, 90))
    content = pdf.read_text("latin-1").replace("/Type/Catalog", f"/Type/Catalog{entries}")
    pdf.write_text(content.replace("trailer", f"{more}trailer"), "latin-1")
    return pdf


@pytest.mark.parametrize("crop", ["", "/CropBox [30 200 500 520]"])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_words_lie_on_their_ink(tmp_path, rotation, crop):
    content = text("Heavy queues", 100, 30) + text("Off the page", 100, left=900)
    pdf = write_pdf(tmp_path / "a.pdf", [content], page_entries=f"/Rotate {rotation}{crop}")
    found, drawn = layer(pdf), picture(pdf)
    [line] = found.lines
    assert [word.text for word in line.words] == ["Heavy ", "queues"]
    assert line.angle == -rotation % 360
    assert found.width / found.height == pytest.approx(drawn.width / drawn.height, abs=0.01)
    ink = ImageOps.invert(drawn).point(lambda level: level > 100).getbbox()
    assert line.box == pytest.approx([at / drawn.size[axis % 2] for axis, at in enumerate(ink)], abs=0.03)


def test_columns_are_lines_of_their_own(tmp_path):
    pdf = write_pdf(
        tmp_path / "a.pdf", [text("x = 1", 100) + text("right", 100, left=400) + text("below", 125)]
    )
    assert [line.text for line in layer(pdf).lines] == ["x = 1", "right", "below"]


def test_only_web_mail_and_page_links(tmp_path):
    addresses = ["https://example.org/a b", "MAILTO:a@example.org", "javascript:x", "file:///a", "a.html"]
    pdf = annotated(
        tmp_path / "a.pdf",
        *(f"/Subtype/Link/A <</S/URI/URI ({address})>>" for address in addresses),
        "/Subtype/Link/Dest [6 0 R/Fit]",
        "/Subtype/Link/A <</S/GoTo/D [4 0 R/Fit]>>",
        "/Subtype/Link/A <</S/GoToR/F (other.pdf)/D [1/Fit]>>",
        "/Subtype/Link/A <</S/Launch/F (a.exe)>>",
    )
    links = layer(pdf).links
    assert [link.url or link.page for link in links] == ["https://example.org/a%20b", addresses[1], 2, 1]
    assert links[0].box == (0.1, 0.8, 0.2, 0.9)


def test_bookmarks(tmp_path):
    pdf = with_catalog(
        annotated(tmp_path / "a.pdf"),
        "/Outlines <</First 90 0 R>>",
        "<</Title (Lists)/Dest [4 0 R/Fit]/First 91 0 R/Next 92 0 R>>",
        "<</Title <FEFF6728>/A <</S/GoTo/D [6 0 R/Fit]>> >>",
        "<</Title (Slide 2)/Dest [6 0 R/Fit]/Next 93 0 R>>",
        "<</Title (Nowhere)/Next 90 0 R>>",
    )
    write_overview(pdf, tmp_path / "a.json")
    overview = msgspec.json.decode((tmp_path / "a.json").read_bytes(), type=Overview)
    assert overview == Overview(((720, 540),) * 2, (Bookmark(1, "Lists", 1), Bookmark(2, "木", 2)))


def test_a_download_has_what_is_shown_and_no_more(tmp_path):
    square = "/Subtype/Square/C [0 0 0]/IC [0 0 0]/Rect [300 50 400 150]/Contents (secret)/T (secret)"
    pdf = with_catalog(
        annotated(
            tmp_path / "a.pdf",
            square,
            "/Subtype/Text/Contents (secret)",
            "/Subtype/Square/F 2/IC [0 0 0]/Contents (secret)",
            "/Subtype/FileAttachment/FS 90 0 R",
            "/Subtype/Link/A <</S/JavaScript/JS (secret)>>",
            "/Subtype/Link/A <</S/URI/URI (https://example.org/)/Next <</S/JavaScript/JS (secret)>> >>",
        ),
        "/OpenAction <</S/JavaScript/JS (secret)>>/Names <</EmbeddedFiles <</Names [(a) 90 0 R]>> >>",
        "<</Type/Filespec/F (secret)/EF <</F 91 0 R>> >>",
        "<</Length 6>>\nstream\nsecret\nendstream",
    )
    copy = download(pdf)
    assert b"secret" not in copy.read_bytes() and pdfium.PdfDocument(copy).count_attachments() == 0
    assert layer(copy, 2).lines == layer(pdf, 2).lines and layer(copy).links == layer(pdf).links
    drawn = picture(pdf)
    assert drawn.getpixel((350, 440)) < 10 and drawn.crop((60, 420, 160, 500)).getextrema()[0] > 240
    assert ImageChops.difference(drawn, picture(copy)).getextrema()[1] < 60


@pytest.mark.parametrize(
    "entries", ["/AA <</O <</S/JavaScript/JS (secret)>> >>", "/AF [<</F (secret)/EF <</F 5 0 R>> >>]"]
)
def test_a_page_with_a_script_or_file_is_downloaded_as_a_picture(tmp_path, entries):
    copy = download(annotated(tmp_path / "a.pdf", entries=entries))
    assert b"secret" not in copy.read_bytes() and len(pdfium.PdfDocument(copy)) == 2
    assert picture(copy).getextrema()[0] < 50


def test_a_hidden_layer_stays_hidden_in_a_download(tmp_path):
    pdf = write_pdf(tmp_path / "a.pdf", [f"/OC /L BDC {text('The answer', 100)} EMC"])
    pdf.write_bytes(pdf.read_bytes().replace(b"/Resources <<", b"/Resources <</Properties <</L 90 0 R>>"))
    with_catalog(pdf, "/OCProperties <</OCGs [90 0 R]/D <</OFF [90 0 R]>> >>", "<</Type/OCG/Name (L)>>")
    assert picture(pdf).getextrema()[0] > 240
    assert picture(download(pdf)).getextrema()[0] > 240 and not layer(download(pdf)).lines


def test_japanese_text(shared, tmp_path):
    source = min((shared / "courses/ja-simulation/materials").glob("*.pdf"))
    write_text_layer(source, tmp_path / "a.json", 3)
    lines = msgspec.json.decode((tmp_path / "a.json").read_bytes(), type=TextLayer).lines
    line = max(lines, key=lambda line: len(line.words))
    assert line.text.replace(" ", "") in pdfium.PdfDocument(source)[
        2
    ].get_textpage().get_text_range().replace(" ", "")
    lefts = [word.box[0] for word in line.words]
    assert len(lefts) > 10 and lefts == sorted(lefts) and not line.text.isascii()
