import pytest

from lector.scoring.topics import tagging
from lector.scoring.topics.cache import NoCache, remembered
from tests.scoring.topics.small import deck


class Memory(dict):
    def get(self, keys):
        return {key: self[key] for key in keys if key in self}

    put = dict.update


@pytest.fixture
def shout():
    def compute(items):
        compute.asked += items
        return [item.upper().encode() for item in items]

    compute.asked = []
    return compute


def test_only_new_items_are_computed_and_each_once(shout):
    cache = Memory()
    assert list(remembered(cache, "kind", ["a", "b", "a"], shout)) == [b"A", b"B", b"A"]
    assert list(remembered(cache, "kind", ["c", "b"], shout)) == [b"C", b"B"]
    assert shout.asked == ["a", "b", "c"]


def test_another_kind_shares_nothing(shout):
    cache = Memory()
    for kind in ("one", "other"):
        list(remembered(cache, kind, ["a"], shout))
    assert shout.asked == ["a", "a"]


def test_a_long_list_is_computed_as_it_is_read_and_keeps_its_order(shout):
    items = [f"item {number}" for number in range(2000)]
    results = remembered(NoCache(), "kind", items, shout)
    first = next(results)
    assert len(shout.asked) < len(items)
    assert [first, *results] == [item.upper().encode() for item in items]


def test_words_from_the_cache_equal_fresh_ones():
    decks, cache = [deck("Heap\nA binary heap, x = 1", "", "Heap A binary\nheap, x = 1")], Memory()
    fresh = [tagging.tag_slide(slide) for slide in decks[0].slides]
    assert tagging.tag_decks(decks, None, cache) == fresh == tagging.tag_decks(decks, None, cache)
