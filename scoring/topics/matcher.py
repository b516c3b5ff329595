"""Finds given topics in a text, in any of their spellings. Needs no tagger and no model."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain

from lector.scoring.matrix import Topic
from lector.scoring.topics.normalize import JAPANESE, LETTERS, topic_key

_UNIT = re.compile(
    rf"{LETTERS}(?:\+\+|[#*+](?!\w))?(?:['’]s?(?![A-Za-z]))?|[{JAPANESE}][ﾞﾟ\u3099\u309a]?|[^\s\-‐‑–・･_]|\n"
)
_KATAKANA_PAIR = re.compile("[ァ-ヺー]{2}")
_SHORT = 3


class KeyIndex:
    """Searches a sequence of word keys for any of a set of phrase keys."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._keys = frozenset(keys)
        self._prefixes = set(chain.from_iterable(map(accumulate, self._keys)))

    def spans(self, words: Sequence[str]) -> Iterator[tuple[int, int, str]]:
        """Yield each (first, end, key) whose words join to a key, even nested. An empty word is a barrier."""
        for first, key in enumerate(words):
            end = first + 1
            while key in self._prefixes:
                if key in self._keys:
                    yield first, end, key
                if end == len(words) or not words[end]:
                    break
                key += words[end]
                end += 1


@dataclass(frozen=True, slots=True)
class Mention:
    """A place where a topic is written: `text[start:end]` spells `topics[topic]`."""

    topic: int
    start: int
    end: int


class TopicFinder:
    """Finds topics in texts. Build it once for a list of topics, and use it on any number of texts."""

    def __init__(self, topics: Sequence[Topic]) -> None:
        self._topic_of = {
            topic_key(spelling): index
            for index, topic in reversed(list(enumerate(topics)))
            for spelling in (topic.phrase, *topic.spellings)
        }
        self._index = KeyIndex(self._topic_of)

    def find(self, text: str, *, nested: bool = False) -> list[Mention]:
        """Return mentions in reading order. Unless `nested`, overlaps keep only the first and longest."""
        units = list(_UNIT.finditer(text))
        # A dot inside a word (Node.js) is no barrier.
        units = [unit for unit in units if not _inner_dot(text, unit)]
        found = [
            Mention(self._topic_of[key], units[first].start(), units[end - 1].end())
            for first, end, key in self._index.spans([topic_key(unit[0]) for unit in units])
        ]
        found = sorted((m for m in found if not _inside_word(text, m)), key=lambda m: (m.start, -m.end))
        return found if nested else list(_apart(found))


def _inner_dot(text: str, unit: re.Match[str]) -> bool:
    around = text[max(unit.start() - 1, 0) : unit.end() + 1]
    return unit[0] in "./" and len(around) == 3 and around[::2].isalnum() and around.isascii()


def _inside_word(text: str, mention: Mention) -> bool:
    """Check whether a very short katakana topic is part of a longer word, as ログ is of プログラム."""
    edges = (mention.start, mention.end)
    return mention.end - mention.start < _SHORT and any(
        _KATAKANA_PAIR.match(text, edge - 1) for edge in edges if edge
    )


def _apart(mentions: Iterable[Mention]) -> Iterator[Mention]:
    end = 0
    for mention in mentions:
        if mention.start >= end:
            end = mention.end
            yield mention
