"""Signed, expiring permissions. They name people by the store's numbers, so none holds an identity."""

import hashlib
import time
from typing import ClassVar, Literal, TypeVar

import msgspec
from itsdangerous import BadData, URLSafeSerializer

Role = Literal["teacher", "student"]


class SignedToken(msgspec.Struct, frozen=True, array_like=True):
    """Each kind is signed with its own salt, so that none can stand in for another.

    Tokens that were handed out depend on the salt and on the order of the fields: change neither.
    """

    salt: ClassVar[str]
    course: int
    learner: int
    """The number of an identifier; 0 for a teacher."""
    expires_s: int


class Link(SignedToken, frozen=True):
    salt = "Link"
    role: Role


class Session(SignedToken, frozen=True):
    salt = "Session"
    role: Role
    language: str
    form_token: str

    @property
    def home(self) -> str:
        return home(self.role, self.course)


_Kind = TypeVar("_Kind", bound=SignedToken)


def home(role: str, course: int) -> str:
    """A session's cookie is for this path alone, so one browser can hold several courses and roles."""
    return f"/{role}/{course}/"


def sign(secret: str, granted: SignedToken) -> str:
    return _signer(secret, type(granted)).dumps(msgspec.to_builtins(granted))


def verified(secret: str, kind: type[_Kind], token: str) -> _Kind | None:
    """None for a token that is forged, of another kind, or expired."""
    try:
        granted = msgspec.convert(_signer(secret, kind).loads(token), kind)
    except (BadData, msgspec.ValidationError, UnicodeError):
        return None
    return granted if time.time() < granted.expires_s else None


def _signer(secret: str, kind: type[SignedToken]) -> URLSafeSerializer:
    return URLSafeSerializer(secret, salt=kind.salt, signer_kwargs={"digest_method": hashlib.sha256})
