"""Signs the links by which activities name their decks, and finds a link's deck in a course or its copy.

Activities hold these links for years, so they have a key of their own and never expire. They name a course
and a deck by what a restored backup, of ours or of the platform's, leaves as it was.
"""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from itsdangerous import BadData, URLSafeSerializer
from sqlalchemy import Connection, select

from lector.adapters.lti.claims import Launch
from lector.connector.access.errors import AccessDenied
from lector.connector.pipeline.refresh.following import is_refreshed
from lector.connector.store.database import Store, insert_if_absent
from lector.connector.store.keys import stored_key
from lector.connector.store.launched_courses import ancestry, ask_for_scan, course_at, launch_at
from lector.connector.store.schema.courses import decks, origins
from lector.connector.store.schema.uploads import pinned_links
from lector.connector.store.uploads import KEY_PREFIX, copy_uploads, uploads_at


@dataclass(frozen=True, slots=True)
class LinkedDeck:
    """A valid link that was launched in the course at `address`. `key` is its deck's key in `made_in`."""

    address: str
    made_in: str
    key: str


@dataclass(frozen=True, slots=True)
class ComparedDeck:
    """What a copy of a course keeps of a deck: its bytes, and its section, title and file name."""

    key: str
    listed: bool
    content: str
    place: tuple[str | None, str | None, str]


def link_secret(store: Store) -> str:
    return stored_key(store, "deck links", secrets.token_hex)


def sign_link(secret: str, address: str, key: str) -> str:
    return _signer(secret).dumps([_digest(address), key])


def is_valid_in(secret: str, link: str, addresses: Sequence[str]) -> bool:
    return _read(secret, link, addresses) is not None


def linked_deck(store: Store, launch: Launch) -> LinkedDeck | None:
    """Check a launch's link, if it has one. Raises AccessDenied unless it was made in or copied from here."""
    if not launch.deck_link or launch.deep_link:
        return None
    with store.read() as db:
        line = [launch.course.id, *ancestry(db, launch.course)]
    if not (found := _read(link_secret(store), launch.deck_link, line)):
        raise AccessDenied("foreign_link")
    return LinkedDeck(launch.course.id, *found)


def deck_number(store: Store, course: int, linked: LinkedDeck) -> int | None:
    """Return the number of a link's deck, or None while refresh has yet to read it. Raises AccessDenied."""
    uploaded = linked.key.startswith(KEY_PREFIX)
    key = _upload_key(store, course, linked) if uploaded else _listed_key(store, course, linked)
    with store.read() as db:
        query = select(decks.c.id).filter_by(course=course, key=key).where(decks.c.position.is_not(None))
        if number := db.scalar(query):
            return int(number)
        scan = db.execute(select(origins.c.fingerprint, origins.c.error).filter_by(course=course)).first()
        waiting = is_refreshed(db, course) and (uploaded or (scan and scan.fingerprint is None))
    if waiting and scan and scan.error:
        raise AccessDenied("not_refreshed")
    if waiting:
        return None
    raise AccessDenied("link_gone" if key else "link_unmatched")


def _upload_key(store: Store, course: int, linked: LinkedDeck) -> str:
    """Check that a course has the upload. One that its ancestor got after the copy is copied now."""
    with store.read() as db:
        if linked.key in uploads_at(db, [linked.address]):
            return linked.key
    with store.write(exclusive=True) as db:
        if any(copy_uploads(db, one, linked.address, linked.key) for one in _ancestors(db, linked)):
            ask_for_scan(db, course)
        if linked.key not in uploads_at(db, [linked.address]):
            raise AccessDenied("link_gone")
    return linked.key


def _listed_key(store: Store, course: int, linked: LinkedDeck) -> str | None:
    """Return the key that a link's deck has in this course. In a copy it is matched once, and then pinned."""
    with store.read() as db:
        if key := _known_key(db, linked.address, linked):
            return key
        older = ((course_at(db, one), _known_key(db, one, linked)) for one in _ancestors(db, linked))
        ancestor, old_key = next((pair for pair in older if all(pair)), (None, None))
        if not (ancestor and old_key):
            return None
        key = (
            old_key if ancestor == course else counterpart(old_key, _decks(db, ancestor), _decks(db, course))
        )
    if key:
        with store.write() as db:
            insert_if_absent(db, pinned_links, address=linked.address, link=_pin(linked), deck=key)
    return key


def _known_key(db: Connection, address: str, linked: LinkedDeck) -> str | None:
    if address == linked.made_in:
        return linked.key
    return db.scalars(select(pinned_links.c.deck).filter_by(address=address, link=_pin(linked))).first()


def _ancestors(db: Connection, linked: LinkedDeck) -> list[str]:
    return launched.ancestors if (launched := launch_at(db, linked.address)) else []


def _decks(db: Connection, course: int) -> list[ComparedDeck]:
    return [
        ComparedDeck(row.key, row.position is not None, row.fingerprint, (row.section, row.title, row.name))
        for row in db.execute(select(decks).filter_by(course=course))
        if not row.key.startswith(KEY_PREFIX)
    ]


def counterpart(key: str, originals: list[ComparedDeck], copies: list[ComparedDeck]) -> str | None:
    """Return the key of a deck's copy. Each must be more like the other than any other deck is."""
    original = next((deck for deck in originals if deck.key == key), None)
    copy = original and _most_like(original, [deck for deck in copies if deck.listed])
    rivals = [deck for deck in originals if deck.listed or deck is original]
    return copy.key if copy and _most_like(copy, rivals) is original else None


def _most_like(deck: ComparedDeck, others: list[ComparedDeck]) -> ComparedDeck | None:
    likeness = {other: (other.content == deck.content) + (other.place == deck.place) for other in others}
    most = max(likeness.values(), default=0)
    best = [other for other in others if likeness[other] == most]
    return best[0] if most and len(best) == 1 else None


def _read(secret: str, link: str, addresses: Sequence[str]) -> tuple[str, str] | None:
    """Return the address and the deck key of a link, if we signed it for one of these courses."""
    try:
        course, key = _signer(secret).loads(link)
    except (BadData, UnicodeError):
        return None
    return next(((address, key) for address in addresses if _digest(address) == course), None)


def _pin(linked: LinkedDeck) -> str:
    return _digest(f"{linked.made_in} {linked.key}")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _signer(secret: str) -> URLSafeSerializer:
    return URLSafeSerializer(secret, salt="DeckLink", signer_kwargs={"digest_method": hashlib.sha256})
