"""Extracts a statement's values, checked so that any database can store them. Raises InvalidStatement."""

import re
from datetime import UTC, datetime, tzinfo
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from lector.adapters.xapi import agents
from lector.adapters.xapi.statement import Actor, Extensions, InvalidStatement, Statement
from lector.scoring.reading.events import DAY, SECOND, Material

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MAX_ID_BYTES = 1000
_MAX_PAGE = 2**31 - 2
_PAGE = re.compile(r"\d{1,10}([.,]00?)?|\d([.,]\d{1,15})?[eE]\+?0?\d")  # Not 1,000, which could be 1.
_AMOUNT = r"(?:(-?[0-9]{1,15}(?:\.[0-9]{1,30})?)%s)?"
# The T is optional because some readers write P12.5S.
_DURATION = re.compile(f"(-?)P{''.join(_AMOUNT % u for u in 'YMWD')}T?{''.join(_AMOUNT % u for u in 'HMS')}")
_UNITS_US = (365 * DAY, 30 * DAY, 7 * DAY, DAY, 3600 * SECOND, 60 * SECOND, SECOND)


@lru_cache(maxsize=65_536)
def learner_of(actor: Actor | None) -> str:
    """Return the actor's identifier. Failures are not cached, so cached keys have a bounded length."""
    if actor is None or actor.object_type == "Group":
        raise InvalidStatement(
            f"no usable learner: {'the actor is a group' if actor else 'there is no actor'}"
        )
    if len(repr(actor)) > 4 * _MAX_ID_BYTES:
        raise InvalidStatement(f"no usable learner: the identifier is longer than {_MAX_ID_BYTES} bytes")
    try:
        return _identifier(actor)
    except agents.InvalidAgent as error:
        raise InvalidStatement(f"no usable learner: {error}") from None


@lru_cache(maxsize=65_536)
def spelling_of(actor: Actor | None) -> str | None:
    """Return a usable actor's identifier as it is written, or None if `learner_of` changes nothing in it.

    Only what no LRS would accept is mended: spaces around an address, and a missing `mailto:`.
    """
    learner = learner_of(actor)
    assert actor
    if actor.account:
        written = f"account {actor.account.home_page.strip()} {actor.account.name}"
    elif actor.mbox:
        written = f"mbox mailto:{actor.mbox.strip().rpartition(':')[2]}"
    else:
        written = f"sha1 {actor.mbox_sha1sum.strip()}" if actor.mbox_sha1sum else learner
    return None if written == learner else written


def _identifier(actor: Actor) -> str:
    if actor.account:
        return agents.account(actor.account.home_page, str(actor.account.name))
    if actor.mbox:
        return agents.mbox(actor.mbox)
    if actor.mbox_sha1sum:
        return agents.sha1(actor.mbox_sha1sum)
    if actor.openid:
        return agents.openid(actor.openid)
    raise agents.InvalidAgent("the actor has no account, mbox, mbox_sha1sum or openid")


@lru_cache(maxsize=16_384)
def material(
    id: str, course: str = "", revision: str = "", closes: bool = True, pages_by_id: bool = False
) -> Material:
    if not id.strip():
        raise InvalidStatement("no material id")
    for name, part in (("material id", id), ("course id", course), ("version", revision)):
        if part and not is_storable(part):
            raise InvalidStatement(f"the {name} holds a NUL or is longer than {_MAX_ID_BYTES} bytes")
    return Material(id, course, revision, closes, pages_by_id)


def is_storable(id: str) -> bool:
    return bool(id) and "\0" not in id and len(id.encode()) <= _MAX_ID_BYTES


def label(value: object) -> str:
    """Return as text an id or a version, which readers send as text or as a number."""
    return str(value).strip() if type(value) in (str, int, float) else ""


def page(value: object, name: str, first: int = 1) -> int:
    """Parse a page number that is counted from `first`, and return it counted from 1."""
    if type(value) is not int:
        if value is None or value == "":
            raise InvalidStatement(f"no page: {name} is missing")
        number = float(text.replace(",", ".")) if _PAGE.fullmatch(text := label(value)) else -1.0
        value = int(number) if number.is_integer() else -1
    if not first <= value <= _MAX_PAGE:
        raise InvalidStatement(f"no page: {name} is not a whole number from {first} to {_MAX_PAGE}")
    return value + 1 - first


def time_us(stamp: Any, zone: tzinfo) -> int:
    """Parse an ISO 8601 time stamp; `zone` applies if it has none."""
    try:
        # A date alone would pass for midnight.
        moment = datetime.fromisoformat(stamp.upper() if len(stamp) > 10 else "")
    except (ValueError, TypeError, AttributeError):
        raise InvalidStatement("no usable time: the time stamp is not an ISO 8601 date and time") from None
    since = (moment if moment.tzinfo else moment.replace(tzinfo=zone)) - _EPOCH
    return since.days * DAY + since.seconds * SECOND + since.microseconds


def plausible(moment_us: int, now_us: int) -> int:
    if moment_us > now_us + DAY:
        raise InvalidStatement("dated more than a day ahead")
    if moment_us < 0:
        raise InvalidStatement("no usable time: dated before 1970")
    return moment_us


def duration_us(value: object) -> int | None:
    """Parse an ISO 8601 duration, clamped from zero to a year. Return None for anything else."""
    parts = _DURATION.fullmatch(value.replace(",", ".")) if isinstance(value, str) else None
    if not parts or not any(amounts := parts.groups()[1:]):
        return None
    total = sum(Decimal(amount) * unit for amount, unit in zip(amounts, _UNITS_US, strict=True) if amount)
    return 0 if parts[1] else max(0, min(round(total), _UNITS_US[0]))


def uuid_bytes(value: Any) -> bytes | None:
    """Parse a UUID, or return None: ids such as "1" are not unique across readers."""
    try:
        digits = bytes.fromhex(value.replace("-", ""))
    except (ValueError, AttributeError):
        return None
    return digits if len(digits) == 16 else None


def by_last_segment(*groups: Extensions | None) -> Extensions:
    """Merge extensions, so that `…/endPosition`, `…/end-position` and `end_position` are `endposition`."""
    merged = {}
    for extensions in groups:
        if extensions:
            for key in extensions:
                merged[_SEGMENTS[key]] = extensions[key]
    return merged


class _Segments(dict[str, str]):
    """A cache that is faster than lru_cache, and keeps no long key."""

    def __missing__(self, key: str) -> str:
        segment = re.split("[/#:]", key[-64:].rstrip("/"))[-1].replace("-", "").replace("_", "").lower()
        if len(self) >= 4096:
            self.clear()
        if len(key) <= _MAX_ID_BYTES:
            self[key] = segment
        return segment


_SEGMENTS = _Segments()


COURSE_TYPES = ("/course", "/courseoffering")
_LONGEST_CACHED_BYTES = 4096


class ContextActivities(NamedTuple):
    course: str
    """The parent or grouping whose activity type is a course."""
    likely_course: str
    """That course, or else a parent or grouping that has no type."""
    categories: tuple[str, ...]
    above: tuple[tuple[str, str], ...]
    """The id and the type of each parent, and then of each grouping."""


def context_activities(statement: Statement) -> ContextActivities:
    raw = bytes(statement.context.activities)
    return _cached_activities(raw) if len(raw) <= _LONGEST_CACHED_BYTES else _context_activities(raw)


def _context_activities(raw: bytes) -> ContextActivities:
    lists = msgspec.json.decode(raw)
    above = _activities(lists, "parent") + _activities(lists, "grouping")
    course = next((id for id, kind in above if kind.endswith(COURSE_TYPES)), "")
    untyped = next((id for id, kind in above if not kind), "")
    categories = tuple(id for id, _ in _activities(lists, "category"))
    return ContextActivities(course, course or untyped, categories, tuple(above))


def _activities(lists: Any, name: str) -> list[tuple[str, str]]:
    """List each activity's id and type. A list of one may be written as the activity alone."""
    found = at(lists, name)
    return [
        (label(at(activity, "id")), label(at(activity, "definition", "type")).lower())
        for activity in (found if isinstance(found, list) else [found])
        if at(activity, "id")
    ]


def at(value: Any, *keys: str) -> Any:
    """Follow the keys, or return None. In an array, a key is a position or else looks in the first item."""
    for key in keys:
        if isinstance(value, list):
            position = int(key) if key.isdecimal() else 0
            value = value[position] if position < len(value) else None
            if key.isdecimal():
                continue
        value = value.get(key) if isinstance(value, dict) else None
    return value


_cached_activities = lru_cache(maxsize=4096)(_context_activities)
