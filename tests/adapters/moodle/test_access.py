import pytest

RULE = '{"op":"&","c":[{"type":"grade","id":1}],"showc":[true]}'
EVERY_MODULE = {"1", "4", "5"}


def withheld(listing):
    return {deck.key.partition("&")[0] for deck in listing.decks if deck.withheld}


def test_rules_that_the_token_cannot_see_count_as_there(look, connect):
    assert withheld(look()) == EVERY_MODULE
    assert withheld(connect(assume_unrestricted=True).courses()[0].listing()) == set()


def test_sections_rules_must_be_known_too(moodle, look):
    moodle.replay("contents.admin")
    assert withheld(look()) == EVERY_MODULE | {"2"}
    moodle.unrestricted()
    assert withheld(look()) == {"2"}
    moodle.unrestricted(restricted_sections={3})
    assert withheld(look()) == {"2", "5"}


@pytest.mark.parametrize("assumed", [False, True])
@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"availability": RULE}, {"1"}),
        ({"availability": "not JSON"}, {"1"}),
        ({"availabilityinfo": "From Monday"}, {"1"}),
        ({"visible": 0}, {"1"}),
        ({"visibleoncoursepage": 0}, {"1"}),
        ({"availability": '{"op":"&","c":[],"showc":[]}'}, set()),
    ],
)
def test_a_modules_own_state(moodle, connect, fields, expected, assumed):
    moodle.unrestricted()
    moodle.module(1).update(fields)
    assert withheld(connect(assume_unrestricted=assumed).courses()[0].listing()) == expected


@pytest.mark.parametrize("fields", [{"visible": 0}, {"availabilityinfo": "Soon"}, {"hiddenbynumsections": 1}])
def test_a_closed_section(moodle, look, fields):
    moodle.unrestricted()
    moodle.sections[1].update(fields)
    assert withheld(look()) == {"1", "4"}


def test_a_hidden_course(moodle, look):
    moodle.unrestricted()
    moodle.course["visible"] = 0
    assert withheld(look()) == EVERY_MODULE


def test_a_subsection_follows_the_section_above_it(moodle, look):
    moodle.add_module(8, "subsection", instance=3)
    moodle.sections[1].update(component="mod_subsection", itemid=3)
    moodle.unrestricted()
    assert withheld(look()) == set()
    moodle.unrestricted(restricted_sections={3})
    assert withheld(look()) == EVERY_MODULE


def test_a_module_that_closes_to_the_token_stays_and_is_withheld(moodle, look):
    moodle.unrestricted()
    before = look()
    moodle.module(1).update(uservisible=False)
    del moodle.module(1)["contents"]
    after = look()
    assert (after.decks[0].fingerprint, withheld(after)) == (before.decks[0].fingerprint, {"1"})
