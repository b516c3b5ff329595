"""A slide's text as tagged words."""

from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple


class PosTag(IntEnum):
    """A word's part of speech, reduced to what the word can do in a term."""

    NOUN = 0
    MODIFIER = 1  # an adjective, participle, prefix or number: may stand before a noun
    SUFFIX = 2  # may follow a noun, and end the term
    GERUND = 3
    LINK = 4  # "of" and "の"
    OTHER = 5
    SYMBOL = 6  # punctuation and formula debris
    BREAK = 7  # the end of a line


class Word(NamedTuple):
    """A tagged word, `text[start:end]` of its passage. Symbols and breaks have no key."""

    start: int
    end: int
    tag: PosTag
    key: str


@dataclass(frozen=True, slots=True)
class Passage:
    """A slide's title and body as one text. The first `title_length` words are the title."""

    text: str
    words: tuple[Word, ...]
    title_length: int

    def phrase(self, first: int, end: int) -> str:
        """Return the text of `words[first:end]`."""
        return self.text[self.words[first].start : self.words[end - 1].end]
