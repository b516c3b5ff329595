"""Converts between learner identifiers and the xAPI Agents that they stand for.

An identifier is "account <home page> <name>", "mbox mailto:<address>", "sha1 <hex>" or "openid <uri>".
Whatever cannot be written back as a valid Agent raises InvalidAgent.
"""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

from lector.scoring.errors import LectorError

_MAX_BYTES = 1000
_CONTROL = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
_IRI = re.compile(r'([A-Za-z][A-Za-z0-9+.-]*:(?://[^\s/?#<>"]+|(?!//)))([^\s<>"]*)')
_ADDRESS = re.compile(r'(?i:mailto:)?([^\s@<>",;:]+)@([^\s@<>",;:/]+)')
_SHA1 = re.compile("[0-9a-f]{40}")
_BOOKROLL_NAME = re.compile(r"(?:Learner:)?([0-9]+)(?:@[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})?", re.I)


class InvalidAgent(LectorError):
    """An agent gives no identifier. The message says why, and never quotes the identity."""


def account(home_page: str, name: str) -> str:
    """Return an account's identifier. BookRoll's `Learner:2549` and `2549@<uuid>` both name `2549`."""
    if not (name := name.strip()):
        raise InvalidAgent("the account has no name")
    bookroll = _BOOKROLL_NAME.fullmatch(name)
    return _checked(f"account {site(home_page)} {bookroll[1] if bookroll else name}")


def site(home_page: str) -> str:
    """Return a home page with its scheme and host in lower case, and no trailing slash."""
    iri = _IRI.fullmatch(home_page.strip().rstrip("/"))
    if not iri or iri[0].endswith(":"):
        raise InvalidAgent("the account's home page is not an address such as https://lms.example.org")
    return iri[1].lower() + iri[2]


def mbox(address: str) -> str:
    if not (parts := _ADDRESS.fullmatch(address.strip())):
        raise InvalidAgent("the mbox is not an e-mail address")
    return _checked(f"mbox mailto:{parts[1]}@{parts[2].lower()}")


def sha1(digest: str) -> str:
    if not _SHA1.fullmatch(digest := digest.strip().lower()):
        raise InvalidAgent("the mbox_sha1sum is not 40 hexadecimal digits")
    return f"sha1 {digest}"


def openid(uri: str) -> str:
    if not _IRI.fullmatch(uri := uri.strip()) or uri.endswith(":"):
        raise InvalidAgent("the openid is not a URI")
    return _checked(f"openid {uri}")


def parse(text: str, home_page: str) -> str:
    """Parse what an administrator types: an identifier, an e-mail address, or a name at `home_page`."""
    kind, _, rest = (text := text.strip()).partition(" ")
    if kind == "account" and " " in rest:
        return account(*rest.split(" ", 1))
    if rest and kind in _BY_KIND:
        return _BY_KIND[kind](rest)
    if _ADDRESS.fullmatch(text) and not _BOOKROLL_NAME.fullmatch(text):
        return mbox(text)
    return account(home_page, text)


def to_agent(learner: str) -> dict[str, Any]:
    """Return the Agent, with no display name."""
    kind, _, rest = learner.partition(" ")
    if kind == "account":
        home_page, _, name = rest.partition(" ")
        return {"objectType": "Agent", "account": {"homePage": home_page, "name": name}}
    return {"objectType": "Agent", "mbox_sha1sum" if kind == "sha1" else kind: rest}


def display(learner: str) -> str:
    """Return the account name or e-mail address; failing those, the hash or URI."""
    kind, _, rest = learner.partition(" ")
    return rest.partition(" ")[2] if kind == "account" else rest.removeprefix("mailto:") or learner


def home_page(learner: str) -> str | None:
    """Return an account's home page, or None for another kind of identifier."""
    return learner.split(" ", 2)[1] if learner.startswith("account ") else None


def hashed(learner: str) -> str | None:
    """Return the identifier by which a reader that hashes addresses names this mbox learner."""
    kind, _, iri = learner.partition(" ")
    return f"sha1 {hashlib.sha1(iri.encode(), usedforsecurity=False).hexdigest()}" if kind == "mbox" else None


def with_home_page(learner: str, equivalents: Mapping[str, str]) -> str:
    """Move an account at one of the keys of `equivalents` to the same name at that key's value."""
    if not equivalents or not learner.startswith("account "):
        return learner
    _, home_page, name = learner.split(" ", 2)
    canonical = next((to for other, to in equivalents.items() if site(other) == home_page), None)
    return f"account {site(canonical)} {name}" if canonical else learner


def _checked(learner: str) -> str:
    if _CONTROL.search(learner):
        raise InvalidAgent("the identifier holds control characters")
    if len(learner.encode()) > _MAX_BYTES:
        raise InvalidAgent(f"the identifier is longer than {_MAX_BYTES} bytes")
    return learner


_BY_KIND = {"mbox": mbox, "sha1": sha1, "openid": openid}
