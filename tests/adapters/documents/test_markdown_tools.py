"""Each deck's pages are given as the words on them. `secret` marks what a student must never get."""

import pytest

from lector.adapters.documents.formats import read_deck
from lector.adapters.documents.rendering import render_deck
from lector.scoring.slides import Slide

MARP = "---\nmarp: true\n---\n\n"
CASES = {
    "marp": [
        (MARP + "# A\n\n***\n\nB\n\n___\nC\n\n- - -\n", ["A", "B", "C", ""]),
        (MARP + "A\n---\nb\n\n> c\n>\n> ---\n\n```\nd\n---\n```\n---\nE", ["A b c d", "E"]),
        ("<!-- headingDivider: 2 -->\n<style>p{}</style>\n\n# A\n## B\n### c\n", ["A", "B c"]),
        ("---\nheadingDivider: [1, 3]\n---\n# A\n## b\n### C\n---\n# D", ["A b", "C", "", "D"]),
        (
            MARP + "# <!-- fit --> A\n<!-- secret\n\n---\n\nsecret -->\n---\nB `<!-- c -->`",
            ["A", "B <!-- c -->"],
        ),
        ("<!-- _class: secret -->\nA\n\n<style scoped>\nsecret {}\n\n</style>\n\n***\nB", ["A", "B"]),
        ("![bg left:40% secret](a.png)\nA\n---\n![w:20 sepia](b.png)", ["A"]),
    ],
    "pandoc": [
        (
            "---\ntitle: T\nauthor: [U, {name: V}]\nx: secret\n---\n# A\nb\n\n## c\n\n# D",
            ["T U V", "A b c", "D"],
        ),
        (
            "% T\n% U\n\n# A\n\n## B\nc\n\n. . .\n\nd\n\n---\n\ne\n\n---\n\n## F",
            ["T U", "A", "B c d", "e", "F"],
        ),
        (
            "a\n\nB {#secret}\n---\nc\n\n::: notes\nsecret\n\n## secret\n\n::: x\nsecret\n:::\n"
            "secret\n:::\nd",
            ["a", "B c d"],
        ),
        ("---\nslide-level: 0\n---\n# A\n\n# b\n\n***\n\nC", ["A b", "C"]),
        (
            "# A {.secret}\n[b]{.secret}\n\n```{.c .secret}\n# c\n```\n"
            '<div class="notes">\n\nsecret\n\n</div>',
            ["A b # c"],
        ),
        (
            "# A {.x}\n\n---------\nb    c\n---  ----\nd    e\n\nf    g\n---------\n\n# H",
            ["A b c d e f g", "H"],
        ),
        (
            "# A {.x}\nb\n\n---\nx: secret\n---\n\n# Sets {1, 2}\n$$\nx\n$$ {#eq-secret}",
            ["A b", "Sets {1, 2}"],
        ),
    ],
    "quarto": [
        ('## A\n## secret {visibility="hidden"}\nsecret\n\n## B {visibility="uncounted"}', ["A", "B"]),
        ("# A\nb\n\n## C\n::: {.callout-tip}\n## d\n:::\n{{< secret >}}", ["A b", "C d"]),
        ("## A\n```{r}\n#| echo: true\n#| label: secret\nb\n```\n```{r x}\nsecret\n```", ["A b"]),
        ("---\nexecute:\n  echo: true\n---\n```{r}\na\n```\n```{r, include=FALSE}\nsecret\n```", ["a"]),
        ("---\nformat:\n  revealjs:\n    slide-level: 1\n---\n# A\n## b", ["A b"]),
        (
            '::: {.content-visible when-profile="key"}\nsecret\n:::\n::: {.content-hidden}\nsecret\n:::\n'
            '::: {.content-hidden when-format="pdf"}\na\n:::\n'
            '::: {.content-visible when-format="html"}\nb\n:::',
            ["a b"],
        ),
    ],
    "reveal.js": [
        ('<!-- .slide: id="secret" -->\nA\nnotes: secret\n\n--\n\nB\n----\nC\n---\nD', ["A", "B", "C", "D"]),
        ('A\n\n---\n<!-- .slide: data-visibility="hidden" -->\nsecret\n\n---\nB', ["A", "B"]),
        ('A\n<aside class="notes">\n\nsecret\n\n</aside>\n\n```\nNote: b\n```', ["A Note: b"]),
        ("---\nseparator: <!--s-->\nverticalSeparator: ^==$\n---\nA\n<!--s-->\nB\n\n==\nC", ["A", "B", "C"]),
    ],
    "remark": [
        ("class: secret\n# A\n???\nsecret\n--\nb\n---\nname: secret\n\nC", ["A", "A b", "C"]),
        ("layout: true\n# A\n{{content}}\n\nz\n---\nb\n---\nlayout: false\nC", ["A b z", "C"]),
        ("name: one\n# A\n---\nexclude: true\nsecret\n---\ntemplate: one\nb", ["A", "A b"]),
        (".secret[\n# A\n.x.secret[b [c](d)] `e.f[0]`\n]\n---\nG", ["A b c e.f[0]", "G"]),
    ],
    "slidev": [
        (
            "---\ntheme: secret\n---\n# A\n<!-- secret -->\n\n---\nlayout: secret\n---\nB\n\n---\n\nC",
            ["A", "B", "C"],
        ),
        ("A\n\n---\nhide: true\n---\nsecret\n\n---\ndisabled: true\n---\nsecret\n\n---\n\nB", ["A", "B"]),
        ('# A\n::right::\n<v-clicks at="secret">\n\n- b\n\n</v-clicks>\n<Tweet :id="a > secret" />', ["A b"]),
        (
            "<template v-slot:x>\n\nA\n\n</template>\n\n---\n\n```yaml\nx: secret\n```\n<v-click>B</v-click>",
            ["A", "B"],
        ),
    ],
    "plain": [
        (
            "---\ntitle: secret\n---\nA\n---\nNote: b\n\n***\nc <!-- secret\n\n---\nsecret -->",
            ["A", "Note: b c"],
        ),
        ("# A\n\n# b\n```\n???\n::: notes\n\n--\n```", ["A b ::: notes"]),
    ],
}


@pytest.mark.parametrize(("tool", "text", "pages"), [(tool, *case) for tool in CASES for case in CASES[tool]])
@pytest.mark.parametrize("named", [False, True])
def test_a_deck_is_split_as_its_tool_does(tmp_path, tool, text, pages, named):
    path = tmp_path / ("a.qmd" if tool == "quarto" and not named else "a.md")
    path.write_text(text)
    slides = read_deck(path, tool=tool if named else None).slides
    assert [" ".join(f"{slide.title} {slide.body}".split()) for slide in slides] == pages
    rendered = render_deck(path, tool=tool if named else None).pages
    assert len(rendered) == len(pages)
    assert "secret" not in "".join(rendered)


def test_a_named_tool_wins_over_the_signs(tmp_path):
    (tmp_path / "a.md").write_text("# A\nNote:\nb")
    assert read_deck(tmp_path / "a.md").slides == (Slide("A", ""),)
    assert read_deck(tmp_path / "a.md", tool="plain").slides == (Slide("A", "Note: b"),)


def test_a_faulty_separator_is_named(tmp_path):
    (tmp_path / "a.md").write_text("---\nseparator: (\n---\nA")
    assert "`separator` that is no regular expression" in read_deck(tmp_path / "a.md").warning


@pytest.mark.parametrize(
    ("name", "titles"),
    [
        ("marp-heading-divider.md", ["Cell membrane", "Mitochondria", "Ribosomes"]),
        ("marp-nested-ruler.md", ["Cell membrane", "Mitochondria"]),
        ("marp-setext.md", ["Cell membrane", "Mitochondria"]),
        ("quarto-headings.md", ["Cell biology", "Cell membrane", "Mitochondria", "Ribosomes"]),
        ("ignored-formats/w2.qmd", ["Cell biology", "Cell membrane", "Mitochondria", "Ribosomes"]),
        ("reveal-vertical-notes.md", ["Cell membrane", "Mitochondria", "Ribosomes"]),
    ],
)
def test_decks_after_bug_reports(shared, name, titles):
    slides = read_deck(shared / "failing" / name).slides
    assert [slide.title for slide in slides] == titles
    everything = f"{slides} {render_deck(shared / 'failing' / name).pages}"
    assert [word for word in ("homework", "exam date", "{", ":::", "smaller") if word in everything] == []
