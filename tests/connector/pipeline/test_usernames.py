"""A user name and its user id are one learner, and two people never are."""

import pytest
from sqlalchemy import select

from lector.adapters.materials.base import Enrolment
from lector.connector.admin.erasure import forget
from lector.connector.store.identities import save_usernames
from lector.connector.store.schema.events import learners, usernames
from tests.connector.site import HOME, sitting, told


@pytest.fixture(autouse=True)
def deck(site):
    site.deck("a.md", ["Recursion"])
    site.refresh()


def learn(site, **ids):
    """Learn user names. Those that are digits are given with a leading underscore."""
    people = [Enrolment(f"account {HOME} {n}", username=name.lstrip("_")) for name, n in ids.items()]
    with site.store.write() as db:
        save_usernames(db, people)


def read(site, *names):
    """The first reads for 1 s, the second for 10 s, and so on."""
    site.process(*(sitting(name, "a.md", f"2024-04-08T0{n}:00", [10**n]) for n, name in enumerate(names)))


def totals(site):
    site.process()
    assert told(site.statements()) == (site.to_tell(), site.to_tell())
    return {key[0]: seconds for key, seconds in site.slide_times().items()}


def with_aliases(site, *lines):
    path = site.folder / "aliases.csv"
    path.write_text("\n".join(["alias,learner", *lines]))
    site.configure(learners={"home_page": HOME, "aliases": path})


@pytest.mark.parametrize("learnt_first", [True, False])
@pytest.mark.parametrize(("learner", "canonical"), [("id", "4"), ("username", "alice")])
def test_both_are_one_learner_whichever_comes_first(site, learner, canonical, learnt_first):
    site.configure(lti={"learner": learner})
    if learnt_first:
        learn(site, alice=4)
    read(site, "alice", "4")
    learn(site, alice=4)
    assert totals(site) == {canonical: 11}


@pytest.mark.parametrize(("learner", "canonical"), [("id", "4"), ("username", "alicia")])
def test_a_renamed_user_keeps_their_reading(site, learner, canonical):
    site.configure(lti={"learner": learner})
    learn(site, alice=4)
    read(site, "alice", "4", "alicia")
    learn(site, alicia=4)
    assert totals(site) == {canonical: 111}


def test_a_name_that_two_people_have_had_is_neither_s(site):
    learn(site, alice=4)
    read(site, "alice", "4", "9")
    learn(site, alicia=4)
    learn(site, alice=9)
    assert totals(site) == {"alice": 1, "4": 10, "9": 100}


def test_a_name_of_digits_is_joined_only_if_it_cannot_be_an_id(site):
    learn(site, _1234=4, _0077=5)
    read(site, "1234", "4", "0077", "5")
    assert totals(site) == {"1234": 1, "4": 10, "5": 1100}
    site.configure(lti={"learner": "username"})
    assert totals(site) == {"1234": 11, "0077": 1100}


def test_an_id_that_is_another_s_user_name_is_not_joined(site):
    site.configure(lti={"learner": "username"})
    learn(site, bob=5)
    read(site, "5", "bob")
    learn(site, _5=9)
    assert totals(site) == {"5": 1, "bob": 10}


def test_the_alias_file_wins_and_its_reload_keeps_the_rest(site):
    learn(site, alice=4, bob=5, chie=6)
    read(site, "alice", "4", "chie", "6")
    with_aliases(site, "alice,5", "c@example.org,chie")
    assert totals(site) == {"5": 1, "4": 10, "chie": 1100}
    with_aliases(site)
    assert totals(site) == {"4": 11, "6": 1100}


def test_learning_resolves_only_those_who_change(site):
    read(site, "alice", "4", "5")
    learn(site, alice=4, bob=5)
    with site.store.read() as db:
        assert db.scalars(select(learners.c.key).where(~learners.c.linked)).all() == [f"account {HOME} alice"]


@pytest.mark.parametrize("learner", ["id", "username"])
@pytest.mark.parametrize("typed", ["4", "alice"])
def test_forget_erases_both_and_keeps_both_out(site, learner, typed):
    site.configure(lti={"learner": learner})
    learn(site, alice=4, bob=5)
    read(site, "4")
    forget(site.store, typed, void=True)
    learn(site, alice=4)
    learn(site, alicia=4)
    read(site, "4", "alice", "alicia")
    assert site.slide_times() == {}
    with site.store.read() as db:
        assert db.scalars(select(usernames.c.account)).all() == [f"account {HOME} 5"]


def test_a_learner_erased_before_their_other_name_was_known_stays_out(site):
    read(site, "alice")
    forget(site.store, "alice", void=True)
    learn(site, alice=4)
    read(site, "4")
    assert site.slide_times() == {}


def test_erasing_one_person_never_keeps_out_another(site):
    learn(site, alice=4, _1234=5)
    for typed in ("4", "5"):
        forget(site.store, typed, void=True)
    learn(site, alice=9)
    learn(site, _1234=5)
    read(site, "9", "1234")
    assert totals(site) == {"9": 1, "1234": 10}
