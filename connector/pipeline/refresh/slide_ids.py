"""Numbers slides. A slide keeps its number across revisions, so inserting a page moves no reading."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from sqlalchemy import Connection, select

from lector.connector.store.course_cache import read_deck_version
from lector.connector.store.deck_texts import DeckText, load_text
from lector.connector.store.schema.courses import decks, editions
from lector.scoring.slides import Slide

_Revision = tuple[Sequence[Slide], tuple[int, ...]]


@dataclass(frozen=True, slots=True)
class SlideIds:
    """A deck's text with the slide numbers of each revision, and the highest number ever given out."""

    text: DeckText
    numbers: tuple[tuple[int, ...], ...]
    last_slide: int

    def retired(self) -> dict[int, Slide]:
        """Return the slides that only an older deck revision has. Events may still name that revision."""
        revisions = zip(self.numbers, self.text.revisions, strict=True)
        every = {n: slide for ns, (_, slides) in revisions for n, slide in zip(ns, slides, strict=True)}
        newest = set(self.numbers[-1])
        return {number: slide for number, slide in every.items() if number not in newest}


def last_numbered(db: Connection, course: int, key: str, text: DeckText) -> SlideIds | None:
    """Return the deck as it was when it last had this text (an undone upload), or else was last readable."""
    query = select(editions.c.text, editions.c.edition, decks.c.last_slide).join(
        decks, decks.c.id == editions.c.deck
    )
    query = query.where(decks.c.course == course, decks.c.key == key)
    same_first = query.order_by((editions.c.text == text.digest()).desc(), editions.c.version.desc())
    with db.execute(same_first) as rows:
        for digest, stored, last_slide in rows:
            if any((earlier := stored_numbers(db, digest, stored, last_slide)).numbers):
                return earlier
    return None


def stored_numbers(db: Connection, digest: str, stored: bytes, last_slide: int = 0) -> SlideIds:
    text, deck_version = load_text(db, digest), read_deck_version(stored)
    numbers = tuple(deck_version.revisions.get(label, deck_version.slides) for label, _ in text.revisions)
    return SlideIds(text, numbers, last_slide)


def number(text: DeckText, before: SlideIds | None, same_file: bool = False) -> SlideIds:
    """Number a deck's slides. Where the same file only reads differently, each page keeps its number."""
    if same_file and before and _page_counts(text) == _page_counts(before.text):
        return SlideIds(text, before.numbers, before.last_slide)
    known: dict[str, _Revision] = {}
    if before:
        revisions = zip(before.text.revisions, before.numbers, strict=True)
        known = {label: (slides, numbers) for (label, slides), numbers in revisions if slides}
    previous: _Revision = next(reversed(known.values()), ((), ()))
    fresh = count(before.last_slide + 1 if before else 1)
    numbered = []
    for label, slides in text.revisions:
        numbered.append(_carried(known.get(label, previous), slides, fresh))
        previous = (slides, numbered[-1]) if slides else previous
    return SlideIds(text, tuple(numbered), next(fresh) - 1)


def _page_counts(text: DeckText) -> list[tuple[str, int]]:
    return [(label, len(slides)) for label, slides in text.revisions]


def _carried(old: _Revision, slides: Sequence[Slide], fresh: Iterator[int]) -> tuple[int, ...]:
    if slides == old[0]:
        return old[1]
    if not old[0]:
        return tuple(next(fresh) for _ in slides)
    from lector.scoring.slide_alignment import match_slides  # It brings in scipy, which few refreshes need.

    return tuple(next(fresh) if index is None else old[1][index] for index in match_slides(old[0], slides))
