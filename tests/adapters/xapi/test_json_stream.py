import json

from hypothesis import given, settings
from hypothesis import strategies as st

from lector.adapters.xapi.json_stream import split

AWKWARD = st.text('"\\[]{},\né', max_size=6)
OBJECTS = st.lists(st.dictionaries(AWKWARD, AWKWARD | st.lists(AWKWARD, max_size=2), max_size=2), max_size=4)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(OBJECTS, st.booleans(), st.sampled_from([None, 0, 2]), st.integers(1, 9))
def test_items_and_their_lines_do_not_depend_on_chunks(items, wrapped, indent, size):
    document = {"before": [{}], "statements": items, "after": [{}]} if wrapped else items
    text = json.dumps(document, indent=indent).encode()
    found = list(split([text[at : at + size] for at in range(0, len(text), size)], 10_000))
    assert [json.loads(record) for _, record in found] == items
    assert all(record.split(b"\n")[0] in text.split(b"\n")[line - 1] for line, record in found)


def test_an_oversized_item_is_cut_off_and_the_next_is_found():
    chunks = [b'[{"a": "', *[b"x]" * 50] * 50, b'"},\n{"b": 1}]']
    [(_, first), second] = split(chunks, 100)
    assert (len(first), second) == (101, (2, b'{"b": 1}'))
