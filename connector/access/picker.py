"""Lists what a teacher can select as content, and turns their choice into the platform's activities."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, select

from lector.connector.access.activities import Selecting
from lector.connector.access.deck_links import link_secret, sign_link
from lector.connector.access.sessions import User
from lector.connector.pipeline.refresh.following import is_refreshed
from lector.connector.pipeline.refresh.lti_source import token_course
from lector.connector.pipeline.uploads import SentFile, UploadRefused, add_uploads
from lector.connector.store.launched_courses import launch_at
from lector.connector.store.platforms import platform_client
from lector.connector.store.queries.matrix import stored_decks
from lector.connector.store.schema.courses import origins
from lector.connector.store.uploads import uploads_at

WHOLE_COURSE = "course"
"""The choice of the plain course link. A deck's choice is `deck:` and its key."""
_DECK = "deck:"
_LONGEST_TITLE = 255


@dataclass(frozen=True, slots=True)
class Choice:
    """A deck that can be selected. `slides` is 0 for an upload that refresh has yet to read."""

    value: str
    title: str
    name: str
    section: str
    slides: int
    withheld: bool


@dataclass(frozen=True, slots=True)
class Offer:
    """`reading` means that the course's own files are being scanned, and `failed` that the scan failed."""

    listed: list[Choice]
    uploaded: list[Choice]
    reading: bool
    failed: bool
    takes_uploads: bool


def offer(db: Connection, user: User, selecting: Selecting) -> Offer:
    current = [deck for deck in stored_decks(db, user.course.number).values() if deck.position is not None]
    time_us = user.store.clock()
    slides = {deck.key: len(deck.version.slides) for deck in current}
    listed = [
        Choice(
            _DECK + deck.key, deck.title, deck.name, deck.section, slides[deck.key], not deck.admits(time_us)
        )
        for deck in current
        if slides[deck.key] and not deck.uploaded
    ]
    uploaded = [
        Choice(_DECK + key, one.title, one.name, "", slides.get(key, 0), False)
        for key, one in uploads_at(db, [selecting.address]).items()
    ]
    scan = db.execute(select(origins).filter_by(course=user.course.number)).first()
    launched = launch_at(db, selecting.address)
    only_uploads = launched and launched.alone and not token_course(user.settings, selecting.address)
    refreshed = is_refreshed(db, user.course.number)
    if only_uploads or not (scan and refreshed):
        return Offer(listed, uploaded, reading=False, failed=False, takes_uploads=refreshed)
    return Offer(listed, uploaded, scan.fingerprint is None and not scan.error, bool(scan.error), refreshed)


def answer(
    user: User, selecting: Selecting, chosen: Sequence[str], files: Sequence[SentFile], course_title: str
) -> str:
    """Store the files, and return the response that makes an activity of each choice and each file.

    Raises UploadRefused, and has then changed nothing.
    """
    store, address = user.store, selecting.address
    if not (chosen or files):
        raise UploadRefused("nothing")
    if len(chosen) + len(files) > 1 and not selecting.request.accept_multiple:
        raise UploadRefused("only_one")
    with store.read() as db:
        offered = offer(db, user, selecting)
    if files and not offered.takes_uploads:
        raise UploadRefused("not_refreshed")
    picked = [one for one in (*offered.listed, *offered.uploaded) if one.value in chosen]
    if set(chosen) - {WHOLE_COURSE} != {one.value for one in picked}:
        raise UploadRefused("gone")
    client = platform_client(store, user.settings, selecting.platform)
    titles = {one.value.removeprefix(_DECK): one.title for one in picked}
    titles |= {
        one.key: one.title for one in add_uploads(store, user.settings, user.course.number, address, files)
    }
    secret = link_secret(store)
    items: list[tuple[str, dict[str, str]]] = [(course_title, {})] if WHOLE_COURSE in chosen else []
    items += [
        (title[:_LONGEST_TITLE], {"deck": sign_link(secret, address, key)}) for key, title in titles.items()
    ]
    return client.deep_link_response(selecting.deployment, selecting.request, items)
