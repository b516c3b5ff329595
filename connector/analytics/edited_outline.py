"""Gives a course's units and topics as the teacher has edited them, even before the matrix follows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from sqlalchemy import Connection

from lector.connector.analytics.topic_slides import Place, PlacedTopic, placed_topics
from lector.connector.store.deck_texts import load_text
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.queries.matrix import StoredDeck
from lector.connector.store.queries.units import course_units
from lector.scoring.choice_edits import TopicNames
from lector.scoring.matrix import Unit, heaviest_topics
from lector.scoring.slides import Slide
from lector.scoring.topic_choices import TopicChoices, UnitChoice
from lector.scoring.topics.normalize import topic_key
from lector.scoring.units.choices import page_of, with_choices


@dataclass(frozen=True, slots=True)
class EditedTopic:
    name: str
    spellings: tuple[str, ...]
    places: tuple[Place, ...]
    pinned: bool

    @property
    def slides(self) -> int:
        return len({place.slide for place in self.places})

    def matches(self, words: str) -> bool:
        return any(contains(spelling, words) for spelling in (self.name, *self.spellings))


@dataclass(frozen=True, slots=True)
class EditedDeck:
    deck: StoredDeck
    slides: tuple[Slide, ...]
    units: tuple[Unit, ...]

    @property
    def state(self) -> str:
        """Differs once the deck is revised or its units have other pages, so that an old form shows."""
        return ",".join(map(str, (self.deck.revision, *(unit.first_page for unit in self.units))))

    def pages_of(self, choice: UnitChoice) -> tuple[int, int] | None:
        """Return the pages of a choice's `start` and `through`, or None if its first slide is gone."""
        if not (first := page_of(choice.start, self.slides)):
            return None
        return first, max(first, (choice.through and page_of(choice.through, self.slides, first)) or first)

    def unit_at(self, page: int) -> Unit | None:
        return next((unit for unit in self.units if page in unit.pages), None)

    def matching(self, words: str) -> list[Unit]:
        """Return the units that have these words in their name, in the deck's, or in a slide's title."""
        return [
            unit
            for unit in self.units
            if contains(self.deck.label, words)
            or contains(unit.name, words)
            or any(contains(self.slides[page - 1].heading, words) for page in unit.pages)
        ]


class EditedOutline:
    """`decks` are by number, and `topics` have the most central first. Hidden topics are left out."""

    def __init__(
        self,
        db: Connection,
        course: StoredCourse,
        decks: Mapping[int, StoredDeck],
        in_force: TopicChoices,
        wanted: TopicChoices,
    ) -> None:
        stored = course_units(db, course.number, decks)
        self.decks: dict[int, EditedDeck] = {}
        for number, deck in decks.items():
            starts = {unit.first_page: unit.name for unit in stored if unit.deck is deck}
            waiting = _added(in_force.units.get(deck.key, ()), wanted.units.get(deck.key, ()))
            self.decks[number] = _edited_deck(deck, load_text(db, deck.text).slides, starts, waiting)
        placed = placed_topics(db, course, decks)
        self.names = TopicNames([(topic.phrase, *topic.spellings) for topic in placed], wanted)
        self._topics = _edited_topics(placed, self.names, wanted)
        self._by_number = {topic.number: self.topic(topic.phrase) for topic in placed}
        self.topics = list(self._topics.values())

    def topic(self, phrase: str) -> EditedTopic | None:
        return self._topics.get(self.names.key(phrase))

    def deck_with_key(self, key: str) -> EditedDeck | None:
        return next((one for one in self.decks.values() if one.deck.key == key), None)

    def units_of(self, topic: EditedTopic) -> list[tuple[EditedDeck, Unit, int]]:
        """Return the units that teach a topic, each with its main page there, the weightiest first."""
        found: dict[tuple[int, int], tuple[EditedDeck, Unit, int]] = {}
        for place in topic.places:
            deck = self.decks[place.deck.number]
            if unit := deck.unit_at(place.page):
                found.setdefault((place.deck.number, unit.first_page), (deck, unit, place.page))
        return list(found.values())

    def topics_of(self, deck: StoredDeck, unit: Unit) -> list[EditedTopic]:
        """Return a unit's topics, the heaviest first."""
        weights = (deck.version.weights.get(deck.version.slides[page - 1], ()) for page in unit.pages)
        found = filter(None, (self._by_number.get(number) for number, _ in heaviest_topics(weights)))
        return list({topic.name: topic for topic in found}.values())


def contains(text: str, words: str) -> bool:
    """Search as people type: in any case and width, with or without spaces, and in the plural."""
    key = topic_key(words)
    return words.casefold() in text.casefold() or (bool(key) and key in topic_key(text))


def _added(before: Sequence[UnitChoice], now: Sequence[UnitChoice]) -> Sequence[UnitChoice]:
    """Return the choices from the first that differs on, since a later choice overrides an earlier one."""
    same = next(
        (n for n, pair in enumerate(zip(before, now, strict=False)) if pair[0] != pair[1]), len(before)
    )
    return now[same:]


def _edited_deck(
    deck: StoredDeck, slides: tuple[Slide, ...], starts: Mapping[int, str], waiting: Sequence[UnitChoice]
) -> EditedDeck:
    names = with_choices(starts, slides, waiting)
    units = (
        Unit(first, end - 1, names[first] or slides[first - 1].heading or str(first))
        for first, end in pairwise([*names, len(slides) + 1])
    )
    return EditedDeck(deck, slides, tuple(units))


def _edited_topics(
    placed: Sequence[PlacedTopic], names: TopicNames, wanted: TopicChoices
) -> dict[str, EditedTopic]:
    pinned, hidden = set(map(names.key, wanted.pin)), set(map(names.key, wanted.hide))
    groups: dict[str, list[PlacedTopic]] = {}
    for topic in placed:
        groups.setdefault(names.key(topic.phrase), []).append(topic)
    found = {}
    for key, group in groups.items():
        name, places = names(group[0].phrase), tuple(place for topic in group for place in topic.places)
        spellings = {topic_key(one): one for topic in group for one in (*topic.spellings, topic.phrase)}
        if key not in hidden and (places or key in pinned):
            others = tuple(one for other, one in spellings.items() if other != key)
            found[key] = EditedTopic(name, others, places, key in pinned)
    return found
