"""Finds the learners in a rejected record, by text search: it may be cut short, escaped or not JSON."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from lector.adapters.xapi import agents

ANYWHERE = "https://any.invalid"
"""The home page with which to read a name that has none."""
_BARE = "name "
# A shorter word is too likely to be a page, a year or part of the syntax.
_WORD = re.compile(r"\w[\w.@+-]{3,}\w")
_ESCAPE = re.compile(r'\\++(?:u([0-9a-fA-F]{4})|(["/]))|\\++[nrt]?')
_OBJECT = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\}?)*+\}?)*+"
_ACTOR = re.compile(rf'"actor"\s*:\s*((?:\[\s*)?{_OBJECT}|"[^"]*"|\d+)')
_ACCOUNT = re.compile(r'"account"\s*:\s*\{([^{}]*)')
_ADDRESS = re.compile(r"(?<![\w.+%'-])[\w.+%'-]++@[\w.-]*\w")


def bare(learner: str) -> str:
    """Return what `named_in` gives for this learner where a record has only their name."""
    return _BARE + agents.display(learner)


def is_bare(mention: str) -> bool:
    return mention.startswith(_BARE)


def named_in(record: bytes) -> set[str]:
    """Return the identifiers of a record's actors, or else whatever could be an identifier or a name."""
    text = _unescaped(record)
    actors = " ".join(_ACTOR.findall(text))
    if found := {*_identifiers(actors), *_users(text)}:
        return found
    words = [*re.findall(r'"([^"]+)"(?!\s*:)', actors), *actors.split(), *_WORD.findall(text)]
    return {*_identifiers(text), *(_BARE + word for word in words)}


def _unescaped(record: bytes) -> str:
    text = _ESCAPE.sub(lambda m: chr(int(m[1], 16)) if m[1] else m[2] or " ", record.decode(errors="replace"))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _identifiers(text: str) -> Iterator[str]:
    for account in _ACCOUNT.findall(text):
        for name in _values("name", account):
            yield from _at_home(agents.account, name, _values("homePage", account, whole=True))
    for kind, values in (
        (agents.mbox, _ADDRESS.findall(text)),
        (agents.sha1, _values("mbox_sha1sum", text)),
        (agents.openid, _values("openid", text)),
    ):
        for value in values:
            with suppress(agents.InvalidAgent):
                yield kind(value)


def _users(text: str) -> Iterator[str]:
    """Yield the learner of a row of BookRoll's log."""
    for user in _values("userid", text):
        yield from _at_home(lambda home, name: agents.parse(name, home), user, _values("home_page", text)[:1])


def _at_home(identify: Callable[[str, str], str], name: str, home_pages: list[str]) -> list[str]:
    for home_page in home_pages:
        with suppress(agents.InvalidAgent):
            return [identify(home_page, name)]
    with suppress(agents.InvalidAgent):
        return [bare(identify(ANYWHERE, name))]
    return []


def _values(key: str, text: str, *, whole: bool = False) -> list[str]:
    found = re.findall(rf'"{key}"\s*:\s*(?:"([^"]*)"{"" if whole else "?"}|(\d+))', text)
    return [quoted or number for quoted, number in found]
