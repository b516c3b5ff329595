"""Treats a teacher's choices as a list of changes, each of which can be made and undone by itself."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Literal

from lector.scoring.topic_choices import TopicChoices, UnitChoice
from lector.scoring.topics.normalize import topic_key

LONGEST_NAME, _MOST_NAMES = 200, 1000


class InvalidChoice(Exception):
    """An edit cannot be made. `reason` is the key of the message that says why, and `names` go into it."""

    def __init__(self, reason: str, **names: str) -> None:
        super().__init__(reason)
        self.reason, self.names = reason, names


@dataclass(frozen=True, slots=True)
class Change:
    """One pinned or hidden phrase, one merged group, or one choice of a unit in the deck with this key."""

    kind: Literal["pin", "hide", "merge", "unit"]
    phrases: tuple[str, ...] = ()
    deck: str = ""
    unit: UnitChoice | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return (self.unit.name,) if self.unit else self.phrases

    @property
    def id(self) -> str:
        """Names the change in a form, whatever other changes are made meanwhile."""
        parts = (self.kind, self.phrases, self.deck, self.unit and self.unit.model_dump_json())
        return sha256(ascii(parts).encode()).hexdigest()[:10]


def changes_of(choices: TopicChoices) -> list[Change]:
    """List the changes kind by kind, the newest of each kind or deck first."""
    return [
        *(
            Change("unit", (), deck, unit)
            for deck, units in choices.units.items()
            for unit in reversed(units)
        ),
        # The first group that holds a topic names it, so the newest is stored first.
        *(Change("merge", group) for group in choices.merge),
        *(Change("hide", (phrase,)) for phrase in reversed(choices.hide)),
        *(Change("pin", (phrase,)) for phrase in reversed(choices.pin)),
    ]


def with_changes(choices: TopicChoices, new: Sequence[Change]) -> TopicChoices:
    """Return the choices with these changes as their newest. Raises InvalidChoice past a limit."""
    changes = list(dict.fromkeys([*reversed(new), *changes_of(choices)]))
    if sum(len(change.phrases) or 1 for change in changes) > _MOST_NAMES:
        raise InvalidChoice("too_many")
    return _choices_of(changes)


def without_changes(choices: TopicChoices, ids: Collection[str]) -> TopicChoices:
    return _choices_of([change for change in changes_of(choices) if change.id not in ids])


def typed_name(text: str) -> str:
    """Tidy the name of a topic or a unit. Raises InvalidChoice if it is too long."""
    name = " ".join(text.replace("\0", "").split())
    if len(name) > LONGEST_NAME:
        raise InvalidChoice("too_long")
    return name


class TopicNames:
    """Gives the name that a phrase's topic has under some choices, even before a matrix follows them.

    `known` lists the topics of a matrix, each as its name and then its other spellings.
    """

    def __init__(self, known: Sequence[Sequence[str]], choices: TopicChoices) -> None:
        self._known = {topic_key(spelling): topic[0] for topic in reversed(known) for spelling in topic}
        self._merged: dict[str, str] = {}
        for group in reversed([group for group in choices.merge if group]):
            keys = {self._key(phrase) for phrase in group}
            met = {self._merged[key] for key in keys if key in self._merged}
            keys |= {key for key, name in self._merged.items() if name in met}
            self._merged |= dict.fromkeys(keys, group[0])

    def __call__(self, phrase: str) -> str:
        return self._merged.get(self._key(phrase)) or self._known.get(topic_key(phrase), phrase)

    def key(self, phrase: str) -> str:
        """Return what all phrases of one topic have in common."""
        return topic_key(self(phrase))

    def is_known(self, phrase: str) -> bool:
        return topic_key(phrase) in self._known

    def _key(self, phrase: str) -> str:
        return topic_key(self._known.get(topic_key(phrase), phrase))


def _choices_of(changes: Sequence[Change]) -> TopicChoices:
    oldest_first = changes[::-1]
    pin, hide = (
        tuple(one.phrases[0] for one in oldest_first if one.kind == kind) for kind in ("pin", "hide")
    )
    units = {
        deck: tuple(one.unit for one in oldest_first if one.unit and one.deck == deck)
        for deck in sorted({one.deck for one in changes if one.unit})
    }
    merge = tuple(one.phrases for one in changes if one.kind == "merge")
    return TopicChoices(pin=pin, hide=hide, merge=merge, units=units)
