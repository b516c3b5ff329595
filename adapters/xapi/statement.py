"""The parts of a statement that reading needs. The decoder skips the rest without building it."""

from typing import Any

import msgspec
from msgspec import Raw, Struct, field

Extensions = dict[str, Any]


class InvalidStatement(Exception):
    """A record must be rejected. The message says why, and quotes nothing of the record."""


class Account(Struct, frozen=True, gc=False, rename="camel"):
    home_page: str = ""
    name: str | int = ""


class Actor(Struct, frozen=True, gc=False):
    object_type: str = field(default="Agent", name="objectType")
    account: Account | None = None
    mbox: str = ""
    mbox_sha1sum: str = ""
    openid: str = ""


class Verb(Struct, frozen=True, gc=False):
    id: str = ""


class Definition(Struct, frozen=True, gc=False):
    type: str = ""
    extensions: Extensions | None = None


class Activity(Struct, frozen=True, gc=False):
    id: str = ""
    definition: Definition = Definition()


class Result(Struct, frozen=True, gc=False):
    score: Any = None
    success: Any = None
    duration: Any = None
    extensions: Extensions | None = None


class Context(Struct, frozen=True, gc=False):
    activities: Raw = field(default=Raw(b"{}"), name="contextActivities")
    """Left as bytes, which repeat from one statement to the next and so make a cache key."""
    extensions: Extensions | None = None


class Statement(Struct, frozen=True, gc=False):
    id: Any = None
    actor: Actor | None = None
    verb: Verb = Verb()
    object: Activity = Activity()
    result: Result = Result()
    context: Context = Context()
    timestamp: Any = None
    stored: Any = None


decode = msgspec.json.Decoder(Statement).decode


def decode_loosely(fields: dict[str, Any]) -> tuple[Statement, str | None]:
    """Return the well-formed parts of a statement that `decode` refuses, and the fault of the others."""
    kept, fault = {}, None
    for name, part in _without_blanks(fields).items():
        try:
            decode(msgspec.json.encode({name: part}))
            kept[name] = part
        except msgspec.ValidationError as error:
            fault = fault or f"malformed statement: {error}"
    return decode(msgspec.json.encode(kept)), fault


def _without_blanks(fields: dict[str, Any]) -> dict[str, Any]:
    """Drop null, which readers write for what is absent, and [], which is PHP's empty object."""
    return {
        name: _without_blanks(value) if isinstance(value, dict) else value
        for name, value in fields.items()
        if value is not None and value != []
    }
