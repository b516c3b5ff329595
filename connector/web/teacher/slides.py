"""Time on each slide of a deck."""

from dataclasses import dataclass

from fastapi import Response

from lector.connector.access.decks import has_pictures, open_decks
from lector.connector.analytics.scope import scope_of
from lector.connector.analytics.scope_times import middle, slide_seconds
from lector.connector.store.deck_texts import load_text
from lector.connector.store.queries.matrix import topic_phrases
from lector.connector.web.current_user import TheUser
from lector.connector.web.pagination import PageSlice
from lector.scoring.slides import Slide

_CARDS = 48


@dataclass(frozen=True, slots=True)
class _Card:
    page: int
    slide: Slide
    topics: list[str]
    readers: int
    median_s: float


def slides(visitor: TheUser, deck: int = 0, week: int = 0, group: str = "", rows: int = 1) -> Response:
    with visitor.portal.store.read() as db:
        decks = open_decks(db, visitor)
        if not (chosen := decks.get(deck) or next(iter(decks.values()), None)):
            return visitor.page("slides.html", decks=decks)
        scope = scope_of(db, visitor.course, week, group)
        seconds = slide_seconds(db, scope, [chosen.number])
        texts, phrases = load_text(db, chosen.text).slides, topic_phrases(db, visitor.course.number)
    cards = []
    for page, (number, slide) in enumerate(zip(chosen.edition.slides, texts, strict=True), 1):
        times = seconds.get((chosen.number, number), {})
        topics = [phrases[topic] for topic, _ in chosen.edition.weights.get(number, ())]
        cards.append(_Card(page, slide, topics, len(times), middle(times.values())))
    return visitor.page(
        "slides.html",
        decks=decks,
        deck=chosen,
        scope=scope,
        pictures=has_pictures(chosen),
        cards=PageSlice(cards, rows, _CARDS),
        longest_s=max(card.median_s for card in cards),
        elsewhere_s=sum(sum(times.values()) for (_, n), times in seconds.items() if n not in chosen.pages),
    )
