import pytest

from lector.scoring.matrix import Topic
from lector.scoring.topics.matcher import TopicFinder
from lector.scoring.topics.normalize import topic_key
from tests.scoring.topics.small import deck, leaders, matrix_of, phrases


@pytest.mark.parametrize(
    "spellings",
    [
        ("k-means", "K Means", "K‐MEANS"),
        ("naïve Bayes", "naive bayes", "nai\u0308ve Bayes"),
        ("CSP", "CSPs", "ＣＳＰ"),
        ("matrix", "Matrices"),
        ("query", "queries"),
        ("class", "classes"),
        ("optimisation", "optimizations"),
        ("Newton's method", "Newton’s methods", "Newton method"),
        ("CPU スケジューリング", "ＣＰＵスケジューリング", "CPUｽｹｼﾞｭｰﾘﾝｸﾞ"),
        ("2 進数", "２進数"),
    ],
)
def test_spellings_share_a_key(spellings):
    assert len(set(map(topic_key, spellings))) == 1


@pytest.mark.parametrize("names", [("C", "C++", "C#"), ("HTTP", "HTTPS"), ("new", "news"), ("パス", "バス")])
def test_different_things_keep_their_own_keys(names):
    assert len(set(map(topic_key, names))) == len(names)


@pytest.mark.parametrize(
    ("pages", "name"),
    [
        (
            ["Support vector machines\nA support vector machine (SVM)", "SVM\nMargins"],
            "support vector machine",
        ),
        (["TLB\nThe TLB (translation lookaside buffer)", "Translation lookaside buffer"], None),
        (["サーバー\nサーバーを起動する", "サーバ\nサーバーを止める"], "サーバー"),
        (["仮想記憶\n仮想記憶 (virtual memory) を使う", "Virtual memory\n速い"], "仮想記憶"),
    ],
)
def test_acronyms_variants_and_glosses_are_one_topic(pages, name):
    first, second = leaders(matrix_of([deck(*pages)]))
    assert first == second == (name or "translation lookaside buffer")


def test_an_acronym_with_two_meanings_joins_neither():
    pages = [
        "Machine learning\nWe use machine learning (ML)",
        "Maximum likelihood\nby maximum likelihood (ML)",
    ]
    assert leaders(matrix_of([deck(*pages)])) == ["machine learning", "maximum likelihood"]


def test_a_topic_is_named_in_the_singular_and_lists_its_other_spellings():
    matrix = matrix_of([deck("Hash Tables\nA hash table is quick.\nWe like hash-tables.")])
    assert (matrix.topics[0].phrase, matrix.topics[0].spellings) == (
        "hash table",
        ("Hash Tables", "hash-tables"),
    )


@pytest.mark.parametrize(
    ("course", "tags"), [(None, ["ja", "en"]), ("en-GB", ["ja", "en-GB"]), ("?", ["ja", "en"])]
)
def test_a_topic_has_the_language_of_its_script(course, tags):
    matrix = matrix_of([deck("乱数", "Heap")], language=course)
    assert [matrix.topics[phrases(matrix).index(name)].language for name in ("乱数", "heap")] == tags


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Binary Trees and a subtree", ["Binary Trees"]),
        ("binary\ntree", ["tree"]),
        ("binary, tree", ["tree"]),
        ("a BST's root", ["BST's"]),
        ("プログラムのログを見る", ["ログ"]),
    ],
)
def test_mentions_are_whole_words_within_a_line(text, found):
    topics = [
        Topic("binary tree", "", 0, "en", ("BST",)),
        Topic("tree", "", 0, "en"),
        Topic("ログ", "", 0, "ja"),
    ]
    assert [text[m.start : m.end] for m in TopicFinder(topics).find(text)] == found
