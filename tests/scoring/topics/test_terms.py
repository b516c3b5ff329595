"""What is a topic and what is none, outside computing and outside English."""

import pytest

from lector.scoring.topics.languages import language_warnings
from tests.conftest import SHARED
from tests.scoring.topics.small import deck, leaders, matrix_of, phrases


def failing(name):
    pages = (SHARED / "failing" / name).read_text().split("---")
    return deck(*(page.strip().removeprefix("# ") for page in pages if page.strip()))


def names(*pages):
    matrix = matrix_of([deck(*pages)])
    return [matrix.topics[row[0][0]].phrase for row in matrix.weights[0]]


def test_a_short_deck_keeps_the_term_of_each_slide_with_its_letter_or_numeral():
    diseases = failing("kw-digits.md")
    assert leaders(matrix_of([diseases])) == [slide.title.lower() for slide in diseases.slides]


@pytest.mark.parametrize(
    "pages",
    [
        ("B型肝炎\nB型肝炎は肝臓に感染する", "C型肝炎\nC型肝炎にはワクチンがない"),
        ("1型糖尿病\n1型糖尿病は自己免疫疾患である", "2型糖尿病\n2型糖尿病は生活習慣と関係する"),
        ("T細胞\nT細胞は胸腺で成熟する", "B細胞\nB細胞は抗体を作る"),
        ("α線\nα線は紙で止まる", "γ線\nγ線は鉛で止まる"),
        (
            "うつ病\nうつ病は気分の障害である",
            "てんかん\nてんかんは脳の病気である",
            "がん\nがんは細胞の病気である",
        ),
        ("Type I error\nA type I error is costly.", "Type II error\nA type II error is likely."),
        ("World War I\nWorld War I began in 1914.", "World War II\nWorld War II began in 1939."),
        ("Henry VIII\nHenry VIII broke with Rome.", "Elizabeth I\nElizabeth I never married."),
        ("C++\nC++ has templates.", "C#\nC# has properties.", "R\nR has data frames."),
        ("α-helix\nAn α-helix is a coil.", "β-sheet\nA β-sheet is flat."),
    ],
)
def test_different_things_are_different_topics(pages):
    assert leaders(matrix_of([deck(*pages)])) == [page.partition("\n")[0].lower() for page in pages]


def test_the_number_of_a_continued_title_is_no_part_of_the_term():
    pages = ("Osmosis I\nWater moves.", "Osmosis II\nIt stops.", "Osmosis 3\nIt is slow.")
    assert leaders(matrix_of([deck(*pages)])) == ["osmosis"] * 3


@pytest.mark.parametrize(
    ("page", "scrap"),
    [
        ("Next week\nWe meet in the Darwin Building.", "week"),
        ("Next week\nWe meet in the Darwin Building.", "darwin"),
        ("Further reading\nCampbell Biology, chapter 7", "reading"),
        ("Further reading\nCampbell Biology, chapter 7", "campbell"),
        ("\nIt was measured (Pfeffer, 1877).", "pfeffer"),
        ("\nPhoto by Ansel Adams", "adams"),
        ("\nAsk Dr. Okonkwo", "okonkwo"),
        ("\n濃度がゼロになる", "ゼロ"),
        ("\nconst buf = await readFile(path);", "buf"),
        ("\nimport numpy as np", "numpy"),
    ],
)
def test_housekeeping_names_and_code_are_no_topics(page, scrap):
    found = phrases(matrix_of([deck("Osmosis\nOsmosis moves water.", page)]))
    assert "osmosis" in found and not [phrase for phrase in found if scrap in phrase]


def test_capitals_are_dropped_from_words_and_kept_in_acronyms():
    assert names("CELL MEMBRANE\nIt is thin.", "DNA REPLICATION\nIt is exact.", "ATP\nIt is made here.") == [
        "cell membrane",
        "DNA replication",
        "ATP",
    ]


def test_german_terms():
    assert leaders(matrix_of([failing("lang-de.md")])) == ["zellmembran", "mitochondrien", "ribosomen"]
    assert names("KASUS\nDer KASUS ist ein Merkmal, und der Kasus wird von dem Verb regiert.") == ["Kasus"]


@pytest.mark.parametrize(
    ("pages", "terms"),
    [
        (
            (
                "¿Qué son los ribosomas?\nLos ribosomas se encuentran en el citoplasma de la célula.",
                "La membrana celular\nLa membrana celular separa la célula del medio que la rodea.",
                "Síntesis de proteínas\nLa síntesis de proteínas es un proceso que ocurre en dos etapas.",
            ),
            ["ribosomas", "membrana celular", "síntesis de proteínas"],
        ),
        (
            (
                "Que sont les ribosomes ?\nLes ribosomes se trouvent dans le cytoplasme de la cellule.",
                "La membrane plasmique\nLa membrane plasmique sépare la cellule du milieu qui l'entoure.",
                "L'osmose\nL'osmose est un mouvement de l'eau à travers une membrane.",
            ),
            ["ribosomes", "membrane plasmique", "osmose"],
        ),
        (
            (
                "Das starke Verb\nEin starkes Verb ändert den Vokal, wenn es in der Vergangenheit steht.",
                "Starke Verben\nDie Formen der starken Verben sind nicht aus dem Infinitiv zu erkennen.",
            ),
            ["starke verb"] * 2,
        ),
    ],
)
def test_terms_have_no_function_words_and_join_their_inflections(pages, terms):
    assert leaders(matrix_of([deck(*pages)])) == terms
    assert not language_warnings([deck(*pages)], None)


@pytest.mark.parametrize(
    "slides",
    [
        failing("lang-zh.md"),
        failing("lang-ko.md"),
        deck("Клеточная мембрана\nМембрана отделяет клетку от среды."),
        deck("La membrana\nLa membrana è uno strato che separa dagli altri, ma non sempre."),
        deck(
            "Het celmembraan\nHet membraan is een laag die de cel van zijn buren scheidt, maar niet altijd."
        ),
        deck("A membrana\nA membrana é uma camada que separa a célula do meio, mas não é sempre assim."),
    ],
)
def test_an_unsupported_language_gets_a_warning_that_names_the_deck(slides):
    [warning] = language_warnings([slides], None)
    assert "deck.md is not supported" in warning


@pytest.mark.parametrize("page", ["運動方程式\n運動方程式を解く", "線形代数\n固有値", "Heap\nα + βγ", ""])
def test_a_supported_language_gets_no_warning(page):
    assert not language_warnings([deck(page)], None)
