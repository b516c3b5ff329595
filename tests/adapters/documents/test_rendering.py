import json
import re
from pathlib import Path

import pytest
from lxml import html

from lector.adapters.documents.formats import read_deck
from lector.adapters.documents.images import MAX_IMAGE_BYTES, DeckImage, read_image
from lector.adapters.documents.limits import DeckLimits
from lector.adapters.documents.rendered import with_image_addresses
from lector.adapters.documents.rendering import code_stylesheet, render_deck
from lector.adapters.documents.sandbox import rendered_deck
from lector.scoring.errors import LectorError

SAMPLE = Path(__file__).parents[3] / "connector/sample/course"


@pytest.fixture
def course(tmp_path):
    (tmp_path / "course/img").mkdir(parents=True)
    for name in ("course/img/a b.png", "course/b.svg", "course/key.txt", "outside.png"):
        (tmp_path / name).write_text(name)
    return tmp_path / "course"


def markdown(folder, text):
    (folder / "a.md").write_text(text)
    return render_deck(folder / "a.md")


def book(folder, text, **more):
    (folder / "a.book").write_text(json.dumps([{"title": "", "html": text, **more}]))
    return render_deck(folder / "a.book")


def tree(deck):
    return html.fragment_fromstring(deck.pages[0], create_parent="div")


def test_the_child_renders_the_pages_that_have_the_slides_text():
    path = SAMPLE / "01-recursion.md"
    pages = [html.fromstring(f"<div>{page}</div>") for page in rendered_deck(path).pages]
    assert [page[0].text for page in pages] == [slide.title for slide in read_deck(path).slides]
    assert "\n    if n == 0:\n        return 1\n" in pages[2].text_content()
    keyword = pages[2].xpath("//span[text()='def']/@class")[0]
    assert f".slide .{keyword} {{ color:" in code_stylesheet(".slide")


def test_a_bad_deck_gets_a_clear_error():
    with pytest.raises(LectorError, match=r"01-recursion\.md has \d+ pages, over the limit"):
        rendered_deck(SAMPLE / "01-recursion.md", DeckLimits(max_pages=1))
    with pytest.raises(LectorError, match="pages are pictures"):
        render_deck(SAMPLE / "05-graphs.pdf")


def test_tables_and_links(course):
    page = tree(
        markdown(course, "a|b\n-|-:\n[c][r]|<d@example.org> [e](f.md)\n\n---\n[r]: https://example.org")
    )
    assert page.xpath("//td/@align") == ["right"]
    assert page.xpath("//a/@href") == ["https://example.org", "mailto:d@example.org"]
    assert set(page.xpath("//a/@rel")) == {"noopener noreferrer"}


@pytest.mark.parametrize(
    ("render", "text", "display"),
    [
        (markdown, r"a $\frac{x_1}{2} < \pi$ b", "inline"),
        (markdown, r"<div>a $\frac{x_1}{2} &lt; \pi$ b</div>", "inline"),
        (markdown, "a\n\n$$\n\\frac{x_1}{2} < \\pi\n$$\nb", "block"),
        (book, r"<p><i>a</i> \(\frac{x_1}{2} &lt; \pi\) b</p>", "inline"),
        (book, r"a \[\frac{x_1}{2}<br> &lt; \pi\] b", "block"),
        (book, r"<p>a $$\frac{x_1}{2} &lt; \pi$$ b</p>", "block"),
    ],
)
def test_formulas(course, render, text, display):
    page = tree(render(course, text))
    assert page.xpath("//math/@display") == [display]
    assert page.xpath("//math//mfrac//msub")
    assert "".join(page.text_content().split()) == "ax12<πb"


def test_aligned_equations_are_rows(course):
    page = tree(markdown(course, r"$$\begin{aligned} a &= b \\ &= c \end{aligned}$$"))
    assert [row.text_content() for row in page.xpath("//mtr")] == ["a=b", "=c"]


def test_what_is_no_formula_stays_text(course):
    page = tree(markdown(course, r"`$a$ \(b\)`, $5 or $6, \$c\$ and $x^1^2$"))
    assert page.text_content() == r"$a$ \(b\), $5 or $6, $c$ and x^1^2"


def test_own_images_are_numbered_once(course):
    deck = markdown(course, '![A](img/a%20b.png)\n\n---\n<img src="b.svg" width="90px"> ![](<./img/a b.png>)')
    assert [(read_image(course / "a.md", image), image.media_type) for image in deck.images] == [
        (b"course/img/a b.png", "image/png"),
        (b"course/b.svg", "image/svg+xml"),
    ]
    assert with_image_addresses(deck.pages[1], lambda index: f"/i/{index}") == (
        '<p><img src="/i/1" alt="" width="90"> <img src="/i/0" alt=""></p>'
    )


def test_marps_keywords(course):
    deck = markdown(course, "![bg right](b.svg) ![bg](red)\n# A\n![w:200 blur A tree](b.svg)")
    assert [dict(image.attrib) for image in tree(deck).xpath("//img")] == [
        {"data-image": "0", "alt": "A tree", "width": "200"},
        {"data-image": "0", "alt": "", "class": "background"},
    ]


@pytest.mark.parametrize(
    "name",
    ["../outside.png", "%2e%2e/outside.png", "{root}/outside.png", "link.png", "up/outside.png", "key.txt",
     "key.png", "gone.png", "large.png", "a%00.png", "//example.org/a.png", "data:image/png;base64,AAAA"],
)  # fmt: skip
def test_no_other_file_is_an_image(course, name):
    (course / "link.png").symlink_to("../outside.png")
    (course / "key.png").symlink_to("key.txt")
    (course / "up").symlink_to("..")
    with (course / "large.png").open("wb") as file:
        file.truncate(MAX_IMAGE_BYTES + 1)
    name = name.format(root=course.parent)
    deck = markdown(course, f"![A tree]({name})")
    assert (deck.pages, deck.images) == (("<p>A tree</p>",), ())
    assert book(course, '<img src="a.png">', images={"a.png": name}).images == ()
    with pytest.raises(LectorError):
        read_image(course / "a.md", DeckImage(name))


def test_a_remote_image_is_a_link(course):
    page = tree(markdown(course, "![A](https://example.org/a.png)"))
    assert (page.xpath("//img"), page.xpath("//a[text()='A']/@href")) == ([], ["https://example.org/a.png"])


def test_a_book_has_only_its_own_images(course):
    text = '<img src="@@PLUGINFILE@@/c%20d.svg"><img src="c%20d.svg?time=1"><img src="img/a b.png">'
    deck = book(course, text, images={"c d.svg": "b.svg"})
    assert (tree(deck).xpath("//img/@data-image"), deck.images) == (["0", "0"], (DeckImage("b.svg"),))


@pytest.mark.parametrize("render", [markdown, book])
@pytest.mark.parametrize(
    "text",
    [
        "<script>evil()</script><style>evil{}</style><link href=evil><base href=evil><meta content=evil>",
        '<p onclick="evil()" style="color:evil" id="evil" class="evil">a</p><img src=b.svg onerror=evil()>',
        '<a href="javascript:evil()">a</a><a href=" JaVa&#9;script:evil()">a</a><a href="/evil">a</a>',
        '<a href="data:text/html,evil">a</a><img data-image="evil" srcset="evil">',
        "<svg onload=evil()><script>evil()</script><a xlink:href=evil>evil</a></svg>",
        "<form action=evil><input name=evil><button formaction=evil>a</button></form>",
        '<iframe src="javascript:evil()" srcdoc="evil"></iframe><object data=evil></object><embed src=evil>',
        '<math href="javascript:evil()"><mtext><table><mglyph><style><img src=a onerror=evil()>',
        r"$$\href{javascript:evil()}{a} \style{evil}{b} \class{evil}{c}$$",
        '<p hidden>evil</p><div style="DISPLAY: none">evil</div><!-- evil -->',
    ],
)
def test_hostile_markup_is_removed(course, render, text):
    page = render(course, f"kept\n\n{text}").pages[0]
    assert "kept" in page
    assert not re.search("evil|<(script|style|svg|form|input|button|iframe|object|embed)", page)


def test_markup_in_code_formulas_and_alt_text_stays_text(course):
    text = '```html\n<b>\n```\n$\\text{<b>}$ ![&lt;b&gt;](gone.png) `<img data-image="0">`'
    deck = markdown(course, text)
    assert tree(deck).text_content().count("<b>") == 3
    assert with_image_addresses(deck.pages[0], str) == deck.pages[0]
