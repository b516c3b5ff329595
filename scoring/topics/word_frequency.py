"""Looks up how common a word is in ordinary language, in the lists of wordfreq (Speer 2022)."""

import math
from collections.abc import Mapping
from functools import cache, lru_cache

from lector.scoring.topics.normalize import is_japanese

RAREST = 1.5
"""The Zipf value of a word that the lists lack."""


@lru_cache(maxsize=1 << 16)
def zipf(word: str, language: str) -> float:
    """Return the base-10 logarithm of a word's uses per billion words, in the language of its script."""
    lists = ["ja"] if is_japanese(word) else {"en", language} - {"ja"}
    frequency = max(_frequencies(name).get(word.casefold(), 0) for name in lists)
    if not frequency and "-" in word.strip("-"):
        return max(RAREST, min(zipf(part, language) for part in word.split("-")) - 2)
    return max(math.log10(frequency) + 9, RAREST) if frequency else RAREST


@cache
def _frequencies(language: str) -> Mapping[str, float]:
    import wordfreq

    return wordfreq.get_frequency_dict(language) if language in wordfreq.available_languages() else {}
