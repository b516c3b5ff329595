"""A slide's text as tagged words."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property

from msgspec import Struct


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


_INSIDE = frozenset(tag for tag in PosTag if tag < PosTag.LINK)
NEVER_FIRST = frozenset((PosTag.SUFFIX, PosTag.INFIX))
NEVER_LAST = frozenset((PosTag.MODIFIER, PosTag.INFIX))

WordSpan = tuple[int, int]
"""The first word, and the one after the last."""


class Word(Struct, frozen=True, array_like=True, gc=False):
    """A tagged word, `text[start:end]` of its passage. Symbols and breaks have no key."""

    start: int
    end: int
    tag: PosTag
    key: str
    lemma: str = ""
    """The key of its dictionary form, where that differs."""


class Passage(Struct, frozen=True, dict=True):
    """A slide's title and body as one text. The first `title_length` words are the title."""

    text: str
    words: tuple[Word, ...]
    title_length: int
    language: str = "en"

    @cached_property
    def keys(self) -> tuple[str, ...]:
        return tuple([word.key for word in self.words])

    @cached_property
    def length(self) -> int:
        """The number of words, without symbols and breaks."""
        return len(self.keys) - self.keys.count("")

    @cached_property
    def noun_runs(self) -> Sequence[WordSpan]:
        """The whole runs of modifiers and nouns that end in a noun."""
        runs = []
        first = end = 0
        for index, word in enumerate(self.words):
            tag = word.tag
            if tag not in _INSIDE or (index == first and tag in NEVER_FIRST):
                if end > first:
                    runs.append((first, end))
                first = index + 1
            elif tag not in NEVER_LAST:
                end = index + 1
        return runs

    def phrase(self, first: int, end: int) -> str:
        """Return the text of `words[first:end]`."""
        return self.text[self.words[first].start : self.words[end - 1].end]
