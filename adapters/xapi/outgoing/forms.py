"""Splits a statement into a form that many statements share, its actor, and a few values.

The three give back the statement's very bytes, however later releases come to write theirs.
"""

import re

import msgspec

from lector.adapters.xapi.outgoing.base import is_void, under_id

_ACTOR = b'{"actor":'
_VALUE = re.compile(rb"[0-9a-f]{8}-[0-9a-f-]{27}|[0-9][0-9.:TZ-]*")


class FilledForm(msgspec.Struct, frozen=True, gc=False):
    """A statement without its id. `form` has a `%b` for the actor, and then one for each value."""

    form: bytes
    actor: bytes
    values: bytes
    """They are separated by commas."""

    def content(self) -> bytes:
        return self.form % (self.actor, *self.values.split(b","))

    def statement(self, statement_id: str) -> bytes:
        return under_id(statement_id, self.content())


class _WithActor(msgspec.Struct):
    actor: msgspec.Raw = msgspec.Raw()


def filled_form(statement_id: str, body: bytes) -> FilledForm | None:
    """Split a statement that starts with its id and its actor, and has a number. Return None for another.

    The numbers and UUIDs become the values, so the form says nothing about one learner.
    The actor of a void is the connector, and stays in the form.
    """
    actor = b"" if is_void(body) else bytes(msgspec.json.decode(body, type=_WithActor).actor)
    head = under_id(statement_id, _ACTOR + actor)
    rest = body.removeprefix(head)
    if rest == body or not (values := _VALUE.findall(rest)):
        return None
    return FilledForm(_ACTOR + b"%b" + _VALUE.sub(b"%b", rest.replace(b"%", b"%%")), actor, b",".join(values))
