"""Small PDF files, written by hand so that a test says exactly what is on the page."""

from lector.adapters.documents.formats import read_deck

WIDTH, HEIGHT = 720, 540
FONTS = {"text": "Helvetica", "italic": "Times-Italic", "maths": "CMMI10"}
BODY = ["Queues keep their order.", "Stacks reverse it."]


def text(words, top, size=20, left=50, font="text"):
    """`top` is the baseline's distance from the top edge, in points."""
    return f"BT /{font} {size} Tf {left} {HEIGHT - top} Td ({words}) Tj ET\n"


def slide(title, body=BODY):
    return text(title, 70, 32) + "".join(text(line, 180 + 50 * at) for at, line in enumerate(body))


def outline(width, top=30):
    """A path with as many segments as a few outlined letters have."""
    points = "".join(f"{100 + width * at / 80} {HEIGHT - top - 36 * (at % 2)} l " for at in range(81))
    return f"100 {HEIGHT - top} m {points} f\n"


def marked(number, content):
    return f"/P <</MCID {number}>> BDC {content} EMC\n"


def write_pdf(path, pages, tags=(), trailer="", page_entries=""):
    """`tags` are the first page's structure elements, as dictionary entries, one for each mark."""
    first_tag = 4 + 2 * len(pages)
    kids = " ".join(f"{first_tag + at} 0 R" for at in range(len(tags)))
    fonts = "".join(f"/{key} <</Type/Font/Subtype/Type1/BaseFont/{name}>>" for key, name in FONTS.items())
    objects = [
        f"<</Type/Catalog/Pages 2 0 R/StructTreeRoot 3 0 R/MarkInfo <</Marked {str(bool(tags)).lower()}>> >>",
        f"<</Type/Pages/Count {len(pages)}/Kids [{' '.join(f'{at} 0 R' for at in range(4, first_tag, 2))}]>>",
        f"<</Type/StructTreeRoot/K [{kids}]/ParentTree <</Nums [0 [{kids}]]>> >>",
    ]
    for at, content in enumerate(pages):
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox [0 0 {WIDTH} {HEIGHT}]/StructParents {at}{page_entries}"
            f"/Resources <</Font <<{fonts}>> >>/Contents {5 + 2 * at} 0 R>>",
            f"<</Length {len(content)}>>\nstream\n{content}\nendstream",
        ]
    objects += [f"<</Type/StructElem/P 3 0 R/Pg 4 0 R/K {at}{tag}>>" for at, tag in enumerate(tags)]
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    path.write_text(f"%PDF-1.7\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF\n", "latin-1")
    return path


def slides(folder, pages, **more):
    deck = read_deck(write_pdf(folder / "deck.pdf", pages, **more))
    assert deck.warning is None
    return deck.slides
