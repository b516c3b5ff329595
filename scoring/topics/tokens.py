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
    LABEL = 4  # a letter or numeral that is part of a name: the B of "hepatitis B"
    INFIX = 5  # may stand only inside a term: the "de" of "síntesis de proteínas"
    LINK = 6  # "of" and "の"
    OTHER = 7
    SIGN = 8  # a letter, numeral or short code, until the course shows whether it names something
    SYMBOL = 9  # punctuation, formula debris and credits
    BREAK = 10  # the end of a line


class Word(NamedTuple):
    """A tagged word, `text[start:end]` of its passage. Symbols and breaks have no key."""

    start: int
    end: int
    tag: PosTag
    key: str
    lemma: str = ""
    """The key of its dictionary form, where that differs."""


@dataclass(frozen=True, slots=True)
class Passage:
    """A slide's title and body as one text. The first `title_length` words are the title."""

    text: str
    words: tuple[Word, ...]
    title_length: int
    language: str = "en"

    @property
    def length(self) -> int:
        """The number of words, without symbols and breaks."""
        return len([word for word in self.words if word.key])

    def phrase(self, first: int, end: int) -> str:
        """Return the text of `words[first:end]`."""
        return self.text[self.words[first].start : self.words[end - 1].end]
