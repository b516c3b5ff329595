from itertools import combinations
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lector.adapters.charts.graph import draw_graph
from lector.adapters.charts.sugiyama import lay_out
from lector.scoring.prerequisites.graph import Prerequisite


def draw(*pairs):
    return ElementTree.fromstring(draw_graph([Prerequisite(*pair, 1.0) for pair in pairs]))


def boxes(svg):
    return {
        group.findtext("{*}title"): [float(box.get(key)) for key in ("x", "y", "width", "height")]
        for group in svg.iterfind("{*}g/{*}g")
        if (box := group.find("{*}rect")) is not None
    }


def test_labels_stay_text_and_edges_are_described():
    svg = draw(('<script>"&\x00', "運動方程式"))
    assert svg.find(".//{*}script") is None
    assert svg.get("role") == "img"
    assert svg.findtext("{*}desc") == '運動方程式 builds on <script>"& .'


def test_a_long_label_wraps_and_an_endless_one_is_cut():
    lines = [
        text.text for text in draw(("マルコフ連鎖モンテカルロ法", "x" * 999)).iterfind(".//{*}g/{*}text")
    ]
    assert lines[:2] == ["マルコフ連鎖モンテカ", "ルロ法"]
    assert len(lines) == 6
    assert lines[-1].endswith("…")


def test_no_edges_give_a_picture_that_says_so():
    assert draw().findtext("{*}text") == "No prerequisites were found."


def test_a_cycle_is_refused():
    with pytest.raises(ValueError, match="cycle"):
        draw(("a", "b"), ("b", "a"))


def test_a_tree_has_no_crossing():
    edges = [("r", "a"), ("r", "b"), ("a", "1"), ("b", "2"), ("a", "3"), ("b", "4")]
    y = lay_out(edges, dict.fromkeys("rab1234", 40), 10).middle
    assert len({y[one] < y[other] for one, other in ("ab", "12", "14", "32", "34")}) == 1


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.lists(st.sampled_from(list(combinations("abcdefghi", 2))), unique=True, min_size=1, max_size=14))
def test_arrows_point_right_and_boxes_lie_apart_inside_the_picture(pairs):
    svg = draw(*pairs)
    placed = boxes(svg)
    assert all(placed[first][0] < placed[second][0] for first, second in pairs)
    for (x, y, _, height), (other_x, other_y, _, _) in combinations(sorted(placed.values()), 2):
        assert x != other_x or y + height < other_y
    for x, y, width, height in placed.values():
        assert 0 <= x <= int(svg.get("width")) - width
        assert 0 <= y <= int(svg.get("height")) - height
