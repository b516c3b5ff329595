from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from lector.adapters.documents.formats import read_deck
from lector.scoring.slide_alignment import match_slides
from lector.scoring.slides import Slide


def test_real_revisions(shared):
    old, new = (read_deck(shared / f"revisions/en-ai-csp/v{n}.pdf").slides for n in (1, 2))
    assert match_slides(old, new) == [*range(7), 8, 9, 10, None, 11, 12, 13, 14, None, 19, 20]


def test_blank_and_equal_slides_keep_their_order():
    deck = [Slide("", ""), Slide("Agenda", ""), Slide("", ""), Slide("Agenda", "")]
    assert match_slides(deck, [Slide("New", "thing"), *deck]) == [None, 0, 1, 2, 3]


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.permutations(range(8)))
def test_any_reordering_is_followed(order):
    deck = [Slide(f"title{n}", f"common words{n}") for n in range(8)]
    assert match_slides(deck, [deck[n] for n in order[1:]]) == order[1:]


def test_an_overlay_added_to_a_frame_moves_no_other():
    points = ["連結リスト", "配列の添字", "ハッシュ表", "二分探索木"]
    steps = [Slide("データ構造", "\n".join(points[:n])) for n in range(1, 5)]
    assert match_slides([steps[0], *steps[2:]], steps) == [0, None, 1, 2]


def test_a_thousand_slides_edited_removed_and_inserted():
    random = Random(1)
    words = [f"word{n}" for n in range(3000)]
    old = [Slide(f"Section {n // 10}", " ".join(random.choices(words, k=40))) for n in range(1000)]
    expected = [None if n % 50 == 7 else n for n in range(1000) if n % 30]
    new = [Slide("New", "thing") if n is None else Slide(old[n].title, old[n].body[60:]) for n in expected]
    assert match_slides(old, new) == expected
