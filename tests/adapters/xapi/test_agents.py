import hashlib

import pytest

from lector.adapters.xapi import agents
from tests.adapters.xapi.statements import one, turn

HOME = "https://lms.example.org"
UUID = "0122CF32-84AF-E55C-3CED-647BBC4F44A7"


@pytest.mark.parametrize(
    ("actor", "learner", "shown"),
    [
        ({"account": {"homePage": "HTTPS://LMS.example.org/", "name": "A b"}}, f"account {HOME} A b", "A b"),
        ({"account": {"homePage": HOME + "/Site/", "name": 7}}, f"account {HOME}/Site 7", "7"),
        ({"account": {"homePage": HOME, "name": "Learner:2549"}}, f"account {HOME} 2549", "2549"),
        ({"account": {"homePage": HOME, "name": f"2549@{UUID}"}}, f"account {HOME} 2549", "2549"),
        ({"mbox": "mailto:Ab@Example.ORG", "account": None}, "mbox mailto:Ab@example.org", "Ab@example.org"),
        ({"mbox_sha1sum": "AB" * 20}, "sha1 " + "ab" * 20, "ab" * 20),
        ({"openid": HOME + "/u/1"}, f"openid {HOME}/u/1", HOME + "/u/1"),
    ],
)
def test_an_actor_has_one_identifier_that_survives_writing_and_typing(actor, learner, shown):
    assert one(turn(actor=actor)).learner == learner
    assert one(turn(actor=agents.to_agent(learner))).learner == learner
    assert agents.parse(learner, "https://other.example.org") == learner
    assert agents.display(learner) == shown


@pytest.mark.parametrize(
    "actor",
    [
        None,
        "secret",
        {"name": "secret"},
        {"objectType": "Group", "mbox": "mailto:secret@example.org"},
        {"mbox": "mailto:secret"},
        {"mbox_sha1sum": "secret"},
        {"openid": "secret"},
        {"account": {"homePage": "no address", "name": "secret"}},
        {"account": {"homePage": "https://", "name": "secret"}},
        {"account": {"homePage": HOME, "name": " "}},
        {"account": {"homePage": HOME, "name": "secret\0"}},
        {"account": {"homePage": HOME, "name": "secret" * 200}},
    ],
)
def test_an_actor_that_cannot_be_written_back_is_rejected_unnamed(actor):
    assert "secret" not in one(turn(actor=actor)).reason


def test_typed_names():
    assert agents.parse(" s1 ", HOME) == f"account {HOME} s1"
    assert agents.parse("a@example.org", HOME) == "mbox mailto:a@example.org"
    assert agents.parse(f"12@{UUID}", HOME) == f"account {HOME} 12"


def test_the_hash_covers_the_whole_iri():
    digest = hashlib.sha1(b"mailto:a@example.org").hexdigest()
    assert agents.hashed("mbox mailto:a@example.org") == f"sha1 {digest}"
    assert agents.hashed(f"account {HOME} a") is None


def test_equivalent_home_pages():
    equivalents = {"http://OLD.example.org/": HOME + "/"}
    assert agents.with_home_page("account http://old.example.org a b", equivalents) == f"account {HOME} a b"
    assert (
        agents.with_home_page("account http://x.example.org a", equivalents)
        == "account http://x.example.org a"
    )
