import pytest

from lector.connector.access.deck_links import ComparedDeck, counterpart


def decks(text):
    """Each word is a deck: its content, and then its place. A third letter means that it was deleted."""
    return [
        ComparedDeck(f"{n} {word}", len(word) == 2, word[0], ("", "", word[1]))
        for n, word in enumerate(text.split())
    ]


@pytest.mark.parametrize(
    ("originals", "copies", "found"),
    [
        pytest.param("aX bY", "bY aX", "aX", id="unchanged"),
        pytest.param("aX bY", "aZ bY", "aZ", id="renamed"),
        pytest.param("aX bY", "cX bY", "cX", id="revised"),
        pytest.param("aX- bY", "aX bY", "aX", id="deleted from the original"),
        pytest.param("aX aY", "aY aX", "aX", id="one file in two places"),
        pytest.param("aX bX", "bX aX", "aX", id="two files in one place"),
        pytest.param("aX bY", "aX- bY", None, id="deleted from the copy"),
        pytest.param("aX aY", "aY", None, id="only the other place is left"),
        pytest.param("aX bX", "bX", None, id="only the other file is left"),
        pytest.param("aX", "aY cX", None, id="content and place disagree"),
        pytest.param("aX aX", "aX aX", None, id="twins"),
        pytest.param("aX", "cZ", None, id="nothing in common"),
    ],
)
def test_the_first_decks_counterpart_is_found_only_beyond_doubt(originals, copies, found):
    key = counterpart(decks(originals)[0].key, decks(originals), decks(copies))
    assert (key and key.split()[1]) == found
