"""Reduces a phrase to a key that all its spellings share."""

import re
import unicodedata
from functools import lru_cache

JAPANESE = "々〆ぁ-ゖァ-ヺー㐀-䶿一-鿿\uf900-\ufaffｦ-ﾟ\U00020000-\U0002ffff"
"""The body of a character class: kana and kanji."""

LETTERS = rf"(?:[^\W_{JAPANESE}][\u0300-\u036f]*)+"
"""A run of letters and digits in a script that has spaces between words."""

_JAPANESE = re.compile(f"[{JAPANESE}]")
_POSSESSIVE = re.compile(r"(?<=\w)['’][sS]?(?![A-Za-z])")
_UNIT = re.compile(rf"{LETTERS}(?:\+\+|[#*+](?!\w))?|[{JAPANESE}]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_BRITISH = re.compile(r"(?<=...[iy])s(?=(?:e|ed|er|ing|ation)$)")
_ENDINGS = re.compile(r"(?:(?<=ss)|(?<=x)|(?<=ch)|(?<=sh))es$|(?<![sui])s$")
_IRREGULAR = {
    plural: singular
    for plural, _, singular in (
        pair.partition(">")
        for pair in """aliases>alias alias>alias analyses>analysis automata>automaton axes>axis biases>bias
        bias>bias buses>bus caches>cache children>child cookies>cookie corpora>corpus criteria>criterion
        equilibria>equilibrium formulae>formula hypotheses>hypothesis indices>index lenses>lens lens>lens
        matrices>matrix maxima>maximum minima>minimum movies>movie news>news nuclei>nucleus optima>optimum
        phenomena>phenomenon spectra>spectrum vertices>vertex viruses>virus""".split()  # noqa: SIM905
    )
}


def is_japanese(text: str) -> bool:
    """Check whether the text has any kana or kanji."""
    return _JAPANESE.search(text) is not None


@lru_cache(maxsize=1 << 17)
def topic_key(phrase: str) -> str:
    """Return the phrase without case, width, accents, spaces, punctuation and English plural endings.

    The key of a phrase is its words' keys joined. It is empty if the phrase has no letter or digit.
    """
    text = _POSSESSIVE.sub("", unicodedata.normalize("NFKC", phrase))
    return "".join(_unit_key(unit) for unit in _UNIT.findall(text))


def _unit_key(unit: str) -> str:
    if is_japanese(unit):
        return unit
    if len(unit) > 2 and unit[-1] == "s" and unit[:-1].isupper():
        return unit[:-1].casefold()
    plain = _ACCENT.sub("", unicodedata.normalize("NFD", unit.casefold()))
    return _BRITISH.sub("z", _singular(unicodedata.normalize("NFC", plain)))


def _singular(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    # Without a vowel it is an acronym, and HTTPS is no plural of HTTP.
    if len(word) < 4 or not re.search("[aeiouy]", word):
        return word
    return word[:-3] + "y" if word.endswith("ies") and len(word) > 4 else _ENDINGS.sub("", word)
