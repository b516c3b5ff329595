"""Signs and verifies expiring tokens. They name people by the store's numbers, so none holds an identity."""

import hashlib
from functools import lru_cache
from typing import ClassVar, Literal, TypeVar

import msgspec
from itsdangerous import BadData, URLSafeSerializer

from lector.scoring.reading.events import SECOND

Role = Literal["teacher", "student", "admin"]


class SignedToken(msgspec.Struct, frozen=True, array_like=True):
    """Grants access to a course. Each kind has its own salt, so that none can stand in for another.

    Tokens that were handed out depend on the salt and on the order of the fields: change neither.
    """

    salt: ClassVar[str]
    course: int
    learner: int
    """The number of an identifier; 0 for a link that names no person."""
    expires_s: int


class Link(SignedToken, frozen=True):
    salt = "Link"
    role: Role


class Session(SignedToken, frozen=True):
    salt = "Session"
    role: Role
    language: str
    form_token: str
    stored: bool = False
    """Whether its sign-in got a row when it began. Cookies of the first release have none."""

    @property
    def home(self) -> str:
        return home(self.role, self.course)


class Ticket(SignedToken, frozen=True):
    """Proves that a student was shown a deck, and since when. A page of another site cannot obtain one.

    A restored store gives out numbers anew, so a ticket relies on `holder` and the fields after it.
    Tickets of the first release lack them.
    """

    salt = "Ticket"
    deck: int
    pages: int
    issued_us: int
    holder: str = ""
    deck_key: str = ""
    material: str = ""
    label: str = ""
    text: str = ""


_Kind = TypeVar("_Kind", bound=SignedToken)


def home(role: str, course: int) -> str:
    """Return a session's path. Its cookie is limited to it, so a browser can hold several sessions."""
    return "/admin/" if role == "admin" else f"/{role}/{course}/"


def sign(secret: str, granted: SignedToken) -> str:
    return _signer(secret, type(granted)).dumps(msgspec.to_builtins(granted))


def verified(secret: str, kind: type[_Kind], token: str, now_us: int) -> _Kind | None:
    """Return a token's content, or None if it is forged, expired or of another kind."""
    try:
        granted = msgspec.convert(_content(secret, kind, token), kind)
    except (BadData, msgspec.ValidationError, UnicodeError):
        return None
    return granted if now_us < granted.expires_s * SECOND else None


@lru_cache(maxsize=4096)
def _content(secret: str, kind: type[SignedToken], token: str) -> object:
    """Check a signature. Only good ones are remembered, and each with its secret."""
    return _signer(secret, kind).loads(token)


def _signer(secret: str, kind: type[SignedToken]) -> URLSafeSerializer:
    return URLSafeSerializer(secret, salt=kind.salt, signer_kwargs={"digest_method": hashlib.sha256})
