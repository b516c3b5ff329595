import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lector.adapters.documents.normalize import clean, splits_word


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        ("⻑さ ⻄ ⻘ ⽂字", "長さ 西 青 文字"),
        ("２ 進数", "2進数"),
        ("CPU スケジューリング", "CPUスケジューリング"),
        ("\uf0a7 eﬃcient", "efficient"),
        ("mean 𝑃𝑃(𝑥𝑥) value", "mean … value"),
        ("sum ෍ 𝑖 over \ue001 all", "sum … over … all"),
        ("𝑓 = exp(−𝛽𝐸) + log 𝑍", ""),
        ("with 𝜃 log likelihood", "with … log likelihood"),
        ("𝑘𝑘-means", "k-means"),
        ("𝐴∗ search", "A* search"),
        ("डेटा संरचना", "डेटा संरचना"),
        ("โครงสร้างข้อมูล 𝑥 ใหม่", "โครงสร้างข้อมูล … ใหม่"),
    ],
)
def test_clean(raw, text):
    assert clean(raw) == text


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(codec=None)))
def test_any_text_gives_one_storable_line(raw):
    assert not set(clean(raw).encode()) & set(b"\0\n")


def test_a_line_end_inside_a_japanese_word():
    assert splits_word("規則の施", "行について")
    assert not splits_word("仮想記憶", "排他制御")
