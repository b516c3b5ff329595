import pytest

from lector.adapters.documents.formats import read_deck
from lector.adapters.documents.limits import DeckLimits
from lector.scoring.slides import Slide
from tests.adapters.documents.files import BODY, marked, outline, slide, slides, text, write_pdf

TITLES = ["Queues", "Stacks", "Heaps", "Graphs", "Tries"]
PLAIN = tuple(Slide(title, "\n".join(BODY)) for title in TITLES)


@pytest.mark.parametrize(
    "header",
    [
        lambda n: text(n, 25, 18, left=680),
        lambda n: text(f"{n} / 5", 525, 14, left=660),
        lambda n: text(f"Jane Doe, Data Structures, page {n}", 520, 16),
        lambda n: text(f"Subsection {'abcde'[n]}", 25, 12),
        lambda n: text("Data Structures", 28, 34, left=400),
        lambda n: text("Sorting", 150, 8, left=2) + text("Searching", 250, 8, left=2),
        lambda n: outline(120, top=1),
        lambda n: text("Not yet uncovered", 300, left=4000),
    ],
    ids=["number", "count", "footer", "headline", "banner", "sidebar", "logo", "overlay"],
)
def test_header_drawn_first_is_neither_title_nor_body(tmp_path, header):
    assert slides(tmp_path, [header(n) + slide(title) for n, title in enumerate(TITLES)]) == PLAIN


def test_overlays_and_agendas_keep_their_pages_and_their_text(tmp_path):
    steps = [BODY[:1], BODY, BODY, BODY, BODY]
    pages = [slide("Outline", TITLES), *(slide("Queues", step) for step in steps), slide("Outline", TITLES)]
    agenda = Slide("Outline", "\n".join(TITLES))
    assert slides(tmp_path, pages) == (agenda, *(Slide("Queues", "\n".join(step)) for step in steps), agenda)


def test_a_blank_page_keeps_its_number(tmp_path):
    assert slides(tmp_path, [slide("Queues"), "", slide("Stacks")]) == (PLAIN[0], Slide("", ""), PLAIN[1])


@pytest.mark.parametrize(
    ("page", "title"),
    [
        (
            text("Priority Queues and", 50, 32) + text("Binary Heaps", 86, 29),
            "Priority Queues and Binary Heaps",
        ),
        (text("Odds", 60, 28) + text("A very big claim", 300, 60), "Odds"),
        (text("Section 2", 220, 28) + text("Logistic Regression", 300, 28), "Logistic Regression"),
        ("".join(text(word, 200 + 42 * at, 38) for at, word in enumerate(TITLES)), " ".join(TITLES)),
        (text("A first sentence is no title.", 60) + text(BODY[0], 180) + text(BODY[1], 240), ""),
    ],
    ids=["wrapped", "dwarfed", "section", "panel", "none"],
)
def test_titles(tmp_path, page, title):
    assert slides(tmp_path, [slide("Queues"), page])[1].title == title


def test_an_untitled_frame_loses_its_headline(tmp_path):
    page = text("Reduced rank", 55, 12) + text(BODY[0], 200) + text(BODY[1], 260)
    page += text("Jane Doe, Department of Statistics, University of Example", 535, 12)
    assert slides(tmp_path, [slide("Queues"), page])[1] == Slide("", "\n".join(BODY))


def test_a_handout_keeps_its_prose_and_loses_its_header(tmp_path):
    line = "Separate chaining keeps colliding keys in a linked list, unlike Open Addressing, said Donald"
    page = text("HASH TABLES", 60, 7) + "".join(text(line, 130 + 8.5 * n, 7) for n in range(14))
    assert slides(tmp_path, [page] * 4) == (Slide("", " ".join([line] * 14)),) * 4


@pytest.mark.parametrize(("course_size", "subject_size"), [(40, 30), (24, 40)])
def test_a_cover_keeps_only_its_subject(tmp_path, course_size, subject_size):
    cover = (
        text("CS 2110 Programming Methodology", 150, course_size)
        + text("Lecture 4: Queues and Stacks", 250, subject_size)
        + text("Jane Doe", 340, 24)
        + text("University of Example", 400)
        + text("Licensed under CC BY 4.0", 480, 12)
    )
    assert slides(tmp_path, [cover, *map(slide, TITLES)]) == (Slide("Queues and Stacks", ""), *PLAIN)


def test_outlined_text_is_read_from_its_tag(tmp_path):
    page = marked(0, outline(150)) + marked(1, text(BODY[0], 200))
    assert slides(tmp_path, [page], tags=["/S/P/ActualText (Queues)", "/S/P"]) == (Slide("Queues", BODY[0]),)


def test_a_lost_title_is_not_replaced_by_the_body(tmp_path):
    pages = [outline(100 + 40 * n) + text("Large words", 200, 30) + text(BODY[0], 300) for n in range(5)]
    assert set(slides(tmp_path, pages)) == {Slide("", f"Large words\n{BODY[0]}")}


def test_tags_tell_a_wrap_from_a_new_paragraph(tmp_path):
    page = (
        marked(0, text("Simple", 70, 32) + text("vs. Complex", 70, 32, left=400))
        + marked(1, text("Paths come from Dijkstra", 200) + text("Search", 224))
        + marked(2, text("every priority queue", 300))
        + marked(3, text("binary heap", 324))
    )
    body = "Paths come from Dijkstra Search\nevery priority queue\nbinary heap"
    assert slides(tmp_path, [page], tags=["/S/H1", *["/S/P"] * 3]) == (Slide("Simple vs. Complex", body),)


@pytest.mark.parametrize(
    ("content", "body"),
    [
        (text("a greedy algo-", 200) + text("rithm wins", 224), "a greedy algorithm wins"),
        (text("we use depth-", 200) + text("first search", 224), "we use depth-first search"),
        (text("the", 200) + text("best", 200, left=81.5, font="italic"), "the best"),
        (text("the mean", 200) + text("dx", 200, left=142, font="maths"), "the mean"),
        (text("10", 200) + text("x", 250) + text("time", 300), "time"),
    ],
    ids=["hyphen", "compound", "narrow space", "variables", "axes"],
)
def test_bodies(tmp_path, content, body):
    assert slides(tmp_path, [slide("Queues", []) + content]) == (Slide("Queues", body),)


def test_a_rotated_page(tmp_path):
    page = "0 1 -1 0 540 0 cm\n" + slide("Queues")
    assert slides(tmp_path, [page], page_entries="/Rotate 90") == PLAIN[:1]


def test_an_encrypted_deck(tmp_path):
    lock = f"/ID [(a)(a)]/Encrypt <</Filter/Standard/V 1/R 2/P -4/O <{'11' * 32}>/U <{'22' * 32}> >>"
    deck = read_deck(write_pdf(tmp_path / "locked.pdf", [slide("Queues")], trailer=lock))
    assert (deck.slides, deck.warning) == ((), "locked.pdf is encrypted; save it without a password")


def test_an_image_only_deck_keeps_its_pages(tmp_path):
    picture = "700 0 0 500 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI"
    deck = read_deck(write_pdf(tmp_path / "scan.pdf", [picture] * 3), DeckLimits(ocr_languages=()))
    assert deck.slides == (Slide("", ""),) * 3
    assert deck.warning.startswith("scan.pdf has no text")
