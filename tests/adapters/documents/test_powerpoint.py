import pytest
from pptx import Presentation
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.opc.package import Part
from pptx.opc.packuri import PackURI
from pptx.oxml import parse_xml
from pptx.util import Inches, Pt

from lector.adapters.documents.formats import read_deck
from lector.adapters.documents.powerpoint.text import NAMESPACES
from lector.scoring.slides import Slide

PLACE = (Inches(1), Inches(3), Inches(5), Inches(2))
XMLNS = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
TITLE_ONLY, BLANK = 5, 6


def add_slide(deck, title):
    slide = deck.slides.add_slide(deck.slide_layouts[TITLE_ONLY])
    slide.shapes.title.text = title
    return slide


def read(deck, folder):
    deck.save(folder / "a.pptx")
    return read_deck(folder / "a.pptx").slides


def group(slide):
    slide.shapes.add_group_shape().shapes.add_group_shape().shapes.add_textbox(*PLACE).text = "Push\nPop"


def table(slide):
    cells = slide.shapes.add_table(1, 2, *PLACE).table.rows[0].cells
    cells[0].text, cells[1].text = "Push", "Pop"


def chart(slide):
    data = CategoryChartData()
    data.categories = ["a"]
    data.add_series("b", [1])
    drawn = slide.shapes.add_chart(XL_CHART_TYPE.LINE, *PLACE, data).chart
    drawn.chart_title.text_frame.text, drawn.value_axis.axis_title.text_frame.text = "Push", "Pop"


def smart_art(slide):
    points = "".join(
        f"<dgm:pt><dgm:t><a:p><a:r><a:t>{w}</a:t></a:r></a:p></dgm:t></dgm:pt>" for w in ("Push", "Pop")
    )
    model = f"<dgm:dataModel {XMLNS}><dgm:ptLst>{points}</dgm:ptLst></dgm:dataModel>".encode()
    kind = "application/vnd.openxmlformats-officedocument.drawingml.diagramData+xml"
    part = Part(PackURI("/ppt/diagrams/data1.xml"), kind, slide.part.package, model)
    link = slide.part.relate_to(part, f"{NAMESPACES['r']}/diagramData")
    graphic = f'<a:graphic><a:graphicData><dgm:relIds r:dm="{link}"/></a:graphicData></a:graphic>'
    slide.shapes.element.append(parse_xml(f"<p:graphicFrame {XMLNS}>{graphic}</p:graphicFrame>"))


def equation_box(slide):
    box = slide.shapes.add_textbox(*PLACE)
    box.text = "Push\nPop"
    space = "http://schemas.openxmlformats.org/markup-compatibility/2006"
    choice = parse_xml(f'<AlternateContent xmlns="{space}"><Choice/><Fallback/></AlternateContent>')
    box.element.addnext(choice)
    choice[0].append(box.element)


def soft_break(slide):
    slide.shapes.add_textbox(*PLACE).text = "Push\vPop"


@pytest.mark.parametrize("fill", [group, table, chart, smart_art, equation_box, soft_break])
def test_text_wherever_it_lives(tmp_path, fill):
    deck = Presentation()
    slide = add_slide(deck, "Stacks")
    slide.notes_slide.notes_text_frame.text = "Only the speaker sees this"
    fill(slide)
    assert read(deck, tmp_path)[0] == Slide("Stacks", "Push\nPop")


def test_hidden_and_blank_slides_keep_their_pages_and_give_no_text(tmp_path):
    deck = Presentation()
    add_slide(deck, "Stacks").element.set("show", "0")
    deck.slides.add_slide(deck.slide_layouts[BLANK])
    add_slide(deck, "Binary\vHeaps")
    assert [slide.title for slide in read(deck, tmp_path)] == ["", "", "Binary Heaps"]


def test_a_title_without_its_placeholder(tmp_path):
    deck = Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[BLANK])
    soft_break(slide)
    box = slide.shapes.add_textbox(0, 0, Inches(5), Inches(1))
    box.text = "Stacks"
    box.text_frame.paragraphs[0].runs[0].font.size = Pt(36)
    assert read(deck, tmp_path) == (Slide("Stacks", "Push\nPop"),)


def test_an_encrypted_deck(tmp_path):
    (tmp_path / "a.pptx").write_bytes(bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504))
    assert "without a password" in read_deck(tmp_path / "a.pptx").warning
