"""Takes statements out of what forwarders and change capture wrap them in."""

import codecs
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from lector.adapters.bookroll.event_log import ROW_MARK
from lector.adapters.xapi.json_stream import nests_deeper, split
from lector.adapters.xapi.settings import ReaderSettings
from lector.adapters.xapi.statement import Statement, decode, decode_loosely

_WRAPPERS = ("statement", "statements", "after", "payload", "_source")
_MAX_WRAPPERS = 8
_MAX_ITEMS_PER_VERB = 100
_MAX_SALVAGED_BRACKETS = 500_000
_KEPT_OF_OVERSIZED_BYTES = 65_536
_decode_items = msgspec.json.Decoder(list[msgspec.Raw]).decode
_decode_members = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode

UNDECODABLE = (ValueError, msgspec.DecodeError, RecursionError)


@dataclass(frozen=True, slots=True)
class UnwrappedStatement:
    """One thing in a record: a statement (with a `fault` if in part malformed), a CSV row, or a fault."""

    raw: bytes
    statement: Statement | None = None
    row: dict[str, Any] | None = None
    fault: str | None = None


def unwrap(value: bytes, settings: ReaderSettings) -> Iterator[UnwrappedStatement]:
    """Yield what a record holds, and never raise. A Kafka tombstone or a deleted row holds nothing."""
    if len(value) > settings.max_record_bytes:
        fault = f"larger than {settings.max_record_bytes} bytes (max_record_bytes); only its start is kept"
        yield UnwrappedStatement(value[:_KEPT_OF_OVERSIZED_BYTES], fault=fault)
    elif value.startswith(b"\0"):
        yield UnwrappedStatement(
            value, fault="Avro, not JSON (first byte 0): set the producer's converter to JSON"
        )
    else:
        yield from _open(value.removeprefix(codecs.BOM_UTF8), settings, _MAX_WRAPPERS)


def _open(value: bytes, settings: ReaderSettings, wrappers_left: int) -> Iterator[UnwrappedStatement]:
    try:
        found = _look_inside(value, settings)
    except UNDECODABLE as error:
        found = _salvage(value, error, settings) if wrappers_left == _MAX_WRAPPERS else _broken(value, error)
    if isinstance(found, UnwrappedStatement):
        yield found
    elif not wrappers_left:
        yield UnwrappedStatement(value, fault=f"nested in more than {_MAX_WRAPPERS} envelopes")
    else:
        for inner in found:
            yield from _open(inner, settings, wrappers_left - 1)


def _look_inside(value: bytes, settings: ReaderSettings) -> UnwrappedStatement | list[bytes]:
    text = value.strip()
    if text in (b"", b"null"):
        return []
    if text.startswith(b"["):
        items = [bytes(item) for item in _decode_items(text)]
        # An array of a million numbers is one bad record, not a million.
        is_list = len(items) <= _MAX_ITEMS_PER_VERB * text.count(b"verb")
        if not is_list and nests_deeper(text, settings.max_nesting):
            raise RecursionError
        return items if is_list else UnwrappedStatement(value, fault="not an xAPI statement")
    if text.startswith(b'"{'):
        return [msgspec.json.decode(text, type=str).encode()]
    members = _decode_members(text)
    if "verb" not in members and (wrapper := next((key for key in _WRAPPERS if key in members), None)):
        # MongoDB takes no dots in keys, so Learning Locker escapes them.
        inner = bytes(members[wrapper])
        return [inner.replace(b"&46;", b".") if wrapper == "statement" else inner]
    if nests_deeper(text, settings.max_nesting):
        raise RecursionError
    return (
        UnwrappedStatement(value, row=msgspec.json.decode(text)) if ROW_MARK in members else _statement(text)
    )


def _statement(text: bytes) -> UnwrappedStatement:
    try:
        statement, fault = decode(text), None
    except msgspec.ValidationError:
        statement, fault = decode_loosely(msgspec.json.decode(text))
    if not statement.verb.id:
        return UnwrappedStatement(text, fault=fault or "not an xAPI statement: it has no verb")
    return UnwrappedStatement(text, statement, fault=fault)


def _salvage(value: bytes, error: Exception, settings: ReaderSettings) -> UnwrappedStatement | list[bytes]:
    """Return the items of a list that cannot be decoded as a whole, if there are statements among them."""
    if b'"verb"' in value and value.count(b"[") + value.count(b"{") <= _MAX_SALVAGED_BRACKETS:
        pieces = [piece for _, piece in split([value], settings.max_record_bytes)]
        if 1 < len(pieces) <= _MAX_ITEMS_PER_VERB * value.count(b'"verb"') and any(map(_is_whole, pieces)):
            return pieces
    return _broken(value, error)


def _is_whole(piece: bytes) -> bool:
    """Tell a statement from a part of one whose first bytes are lost."""
    try:
        return bool(decode(piece).verb.id)
    except UNDECODABLE:
        return False


def _broken(value: bytes, error: Exception) -> UnwrappedStatement:
    if isinstance(error, RecursionError):
        return UnwrappedStatement(value, fault="nested too deeply (max_nesting)")
    if isinstance(error, UnicodeError):
        return UnwrappedStatement(value, fault="not JSON: the text is not UTF-8")
    kind = "not an xAPI statement" if isinstance(error, msgspec.ValidationError) else "not JSON"
    return UnwrappedStatement(value, fault=f"{kind}: {error}")
