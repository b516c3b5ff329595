import re
from functools import cache

import pytest

from lector.adapters.documents.formats import read_deck

OBSERVABLE = "courses/ja-simulation/materials/06-md-observable.pdf"
UNCERTAINTY = "courses/en-ai/materials/06-uncertainty.pdf"
GIT = "courses/ja-git-pptx/materials/03-command.pptx"
MINING = "courses/en-data-mining-pptx/materials/02-alternative-classification.pptx"
BEAMER = "odd-files/ja-kangxi/03-e2e-security.pdf"
read = cache(read_deck)


@pytest.mark.parametrize(
    ("name", "page", "title"),
    [
        (OBSERVABLE, 1, "分子動力学法(2) 温度制御と圧力制御"),
        (OBSERVABLE, 3, "温度とは何か"),
        (OBSERVABLE, 58, "Andersen Method"),
        (UNCERTAINTY, 18, "Decomposition of the Joint Probability Distribution With Independence"),
        (GIT, 13, "コマンドプロンプト"),
        (BEAMER, 7, "Webサイトにおける昨今の情勢"),
        (BEAMER, 27, "AES (Advanced Encryption Standard) とは?"),
    ],
)
def test_titles(shared, name, page, title):
    assert read(shared / name).slides[page - 1].title == title


@pytest.mark.parametrize(
    ("name", "page", "words"),
    [
        (OBSERVABLE, 5, "起電力に変える"),
        (OBSERVABLE, 6, "量\n支配方程式に直接でてくる量"),
        (UNCERTAINTY, 5, "preferences for"),
        (MINING, 30, "predicts the probability … of a binary outcome"),
        (BEAMER, 7, "事業者の責務"),
    ],
)
def test_bodies(shared, name, page, words):
    assert words in read(shared / name).slides[page - 1].body


@pytest.mark.parametrize("name", [OBSERVABLE, UNCERTAINTY, GIT, MINING, BEAMER])
def test_no_debris_or_credits_are_left(shared, name):
    wording = "\n".join(f"{slide.title}\n{slide.body}" for slide in read(shared / name).slides)
    assert wording.strip()
    assert not re.findall(
        "[\x0b\u0900-\u0dff\u2e80-\u2fdf\ue000-\uf8ff\ufffd\ufffe\U0001d400-\U0001d7ff]", wording
    )
    assert not re.findall(r"(?m)Hahsler|Kurihara|渡辺|慶應|Creative Commons|^\d+$", wording)
