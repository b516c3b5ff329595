"""Small office files, and the fixture for tests that need LibreOffice."""

import shutil
import subprocess
from io import BytesIO
from zipfile import ZipFile

import pytest
from PIL import Image
from pptx import Presentation
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn

R = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006"


@pytest.fixture
def libreoffice():
    if not shutil.which("soffice"):
        pytest.skip("needs LibreOffice")


def red_png():
    file = BytesIO()
    Image.new("RGB", (64, 64), "red").save(file, "PNG")
    return file.getvalue()


def presentation(*titles):
    deck = Presentation()
    for title in titles:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = title
        slide.placeholders[1].text = f"All about {title.lower()}"
    return deck


def write_lecture(path):
    """Four slides. The second is hidden, and the first has notes and a link to the last."""
    deck = presentation("Queues", "Answers", "Stacks", "木構造")
    first, hidden, _, last = deck.slides
    hidden.element.set("show", "0")
    first.notes_slide.notes_text_frame.text = "Whisper this"
    button = first.shapes.add_shape(1, 0, 0, 900_000, 900_000)
    button.click_action.target_slide = last
    unseen = first.shapes.add_textbox(0, 5_000_000, 3_000_000, 900_000)
    unseen.text = "Invisible"
    unseen.element.find(f".//{qn('p:cNvPr')}").set("hidden", "1")
    deck.save(path)
    return path


def write_equation(path):
    """A text box with an equation, whose saved picture is red."""
    deck = presentation("Rules")
    slide = deck.slides[0]
    _, picture = slide.part.get_or_add_image_part(BytesIO(red_png()))

    def box(fill, paragraph):
        return (
            '<p:sp><p:nvSpPr><p:cNvPr id="9" name="Box"/><p:cNvSpPr/><p:nvPr/></p:nvSpPr><p:spPr><a:xfrm>'
            '<a:off x="0" y="3000000"/><a:ext cx="3000000" cy="1000000"/></a:xfrm><a:prstGeom prst="rect"/>'
            f"{fill}</p:spPr><p:txBody><a:bodyPr/><a:p>{paragraph}</a:p></p:txBody></p:sp>"
        )

    text = box("", "<a:r><a:t>Let</a:t></a:r><a14:m><m:oMath><m:r><m:t>X</m:t></m:r></m:oMath></a14:m>")
    saved = box(f'<a:blipFill><a:blip r:embed="{picture}"/><a:stretch/></a:blipFill>', "")
    slide.shapes.element.append(
        parse_xml(
            f"<mc:AlternateContent {nsdecls('a', 'p', 'r')} "
            'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" '
            'xmlns:m="http://schemas.openxmlformats.org/officeDocument/2006/math" '
            'xmlns:a14="http://schemas.microsoft.com/office/drawing/2010/main">'
            f'<mc:Choice Requires="a14">{text}</mc:Choice><mc:Fallback>{saved}</mc:Fallback>'
            "</mc:AlternateContent>"
        )
    )
    deck.save(path)
    return path


def write_linking_pptx(path, addresses):
    deck = presentation("Linked")
    slide = deck.slides[0]
    for at, address in enumerate(addresses):
        picture = slide.shapes.add_picture(BytesIO(red_png()), at * 2_000_000, 3_000_000, 1_800_000)
        blip = picture.element.find(f".//{qn('a:blip')}")
        slide.part.rels.pop(blip.attrib.pop(qn("r:embed")))
        blip.set(qn("r:link"), slide.part.relate_to(address, f"{R}/image", is_external=True))
    deck.save(path)
    return path


def write_odp(path, addresses):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{kind}:1.0"'
        for name, kind in {"office": "office", "draw": "drawing", "svg": "svg-compatible"}.items()
    )
    frames = "".join(
        f'<draw:frame svg:x="{5 * at}cm" svg:y="5cm" svg:width="4cm" svg:height="4cm">'
        f'<draw:image xlink:href="{address}" xlink:type="simple"/></draw:frame>'
        for at, address in enumerate(addresses)
    )
    kind = "application/vnd.oasis.opendocument.presentation"
    with ZipFile(path, "w") as archive:
        archive.writestr("mimetype", kind)
        archive.writestr(
            "META-INF/manifest.xml",
            '<manifest:manifest xmlns:manifest="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0">'
            f'<manifest:file-entry manifest:full-path="/" manifest:media-type="{kind}"/>'
            '<manifest:file-entry manifest:full-path="content.xml" manifest:media-type="text/xml"/>'
            "</manifest:manifest>",
        )
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces} xmlns:xlink="http://www.w3.org/1999/xlink"><office:body>'
            f"<office:presentation><draw:page>{frames}</draw:page></office:presentation>"
            "</office:body></office:document-content>",
        )
    return path


def write_docx(path, pages, addresses=()):
    def relations(*entries):
        listed = "".join(f"<Relationship {entry}/>" for entry in entries)
        return f'<Relationships xmlns="{PACKAGE}/relationships">{listed}</Relationships>'

    body = '<w:p><w:r><w:br w:type="page"/></w:r></w:p>'.join(
        f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>" for text in pages
    )
    body += "".join(
        '<w:p><w:r><w:pict><v:shape type="#_x0000_t75" style="width:90pt;height:90pt">'
        f'<v:imagedata r:id="i{at}"/></v:shape></w:pict></w:r><w:r><w:drawing><wp:inline>'
        f'<wp:extent cx="900000" cy="900000"/><wp:docPr id="{at + 1}" name="p"/><a:graphic>'
        '<a:graphicData uri="http://schemas.openxmlformats.org/drawingml/2006/picture"><pic:pic>'
        f'<pic:blipFill><a:blip r:link="i{at}"/></pic:blipFill><pic:spPr><a:xfrm>'
        '<a:ext cx="900000" cy="900000"/></a:xfrm></pic:spPr></pic:pic></a:graphicData></a:graphic>'
        "</wp:inline></w:drawing></w:r></w:p>"
        for at in range(len(addresses))
    )
    drawing = "http://schemas.openxmlformats.org/drawingml/2006"
    with ZipFile(path, "w") as archive:
        archive.writestr(
            "[Content_Types].xml",
            f'<Types xmlns="{PACKAGE}/content-types"><Override PartName="/word/document.xml" ContentType='
            '"application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>',
        )
        archive.writestr(
            "_rels/.rels", relations(f'Id="d" Type="{R}/officeDocument" Target="word/document.xml"')
        )
        linked = (
            f'Id="i{at}" Type="{R}/image" Target="{address}" TargetMode="External"'
            for at, address in enumerate(addresses)
        )
        archive.writestr("word/_rels/document.xml.rels", relations(*linked))
        archive.writestr(
            "word/document.xml",
            '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" '
            f'xmlns:r="{R}" xmlns:v="urn:schemas-microsoft-com:vml" xmlns:a="{drawing}/main" '
            f'xmlns:wp="{drawing}/wordprocessingDrawing" xmlns:pic="{drawing}/picture">'
            f"<w:body>{body}</w:body></w:document>",
        )
    return path


def save_as(path, suffix):
    """Convert with a LibreOffice that has its default settings and is not confined."""
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", suffix[1:], "--outdir", path.parent, path]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
    return path.with_suffix(suffix)
