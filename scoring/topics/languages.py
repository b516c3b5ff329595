"""Tells which language slides are written in, and warns of those that the methods do not support."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import stopwordsiso

from lector.scoring.slides import Deck, Slide

SUPPORTED = ("en", "ja", "de", "es", "fr")
UNKNOWN = "und"

_WORD = re.compile(r"(?<![\w./-])[^\W\d_][a-zß-ɏḀ-ỿ]+(?![\w/-]|\.\w)")
_HAN = re.compile("[一-鿿]")
_KANA = re.compile("[ぁ-ゖァ-ヺｦ-ﾝ]")
_LATIN = re.compile("[A-Za-z]")
# Words in any script but Latin and Japanese. A formula may have two Greek letters in a row.
_OTHER_SCRIPT = re.compile("[\u0370-\u03ff\u1f00-\u1fff]{3,}|[\u0400-\u1dff\u3130-\u318f\uac00-\ud7af]{2,}")
_HEAD_START = 2.5
"""The function words by which a language must beat the expected one. A few fit any language by chance."""
_SAMPLE = 12
_KANJI_ONLY = 80


def deck_language(slides: Sequence[Slide], declared: str | None) -> str:
    """Return the code of the deck's main language, judged from slides spread over it.

    The course's `declared` language settles a text with few function words.
    """
    sample = slides[:: len(slides) // _SAMPLE or 1]
    text = unicodedata.normalize("NFC", "\n".join(f"{slide.title}\n{slide.body[:600]}" for slide in sample))
    code = re.split("[-_]", (declared or "en").lower())[0]
    latin, han, kana = (len(script.findall(text)) for script in (_LATIN, _HAN, _KANA))
    other = sum(map(len, _OTHER_SCRIPT.findall(text)))
    if 3 * other > latin + 3 * (han + kana):
        return UNKNOWN
    if 6 * (han + kana) > latin:
        return "zh" if 20 * kana < han and (code == "zh" or _is_chinese(text, han)) else "ja"
    return by_function_words(text, code if code in _latin_languages() else "en")


def by_function_words(text: str, expected: str, among: Iterable[str] | None = None) -> str:
    """Return the language that has the most of the text's words in its list of function words."""
    lists = _languages_by_word()
    votes = Counter(code for word in set(_WORD.findall(text)) for code in lists.get(word.lower(), ()))
    codes = [expected, *(among or (*SUPPORTED, *sorted(votes)))]
    return max(codes, key=lambda code: votes[code] + _HEAD_START * (code == expected))


def language_warnings(decks: Iterable[Deck], declared: str | None) -> list[str]:
    """Return one warning that names the decks in unsupported languages, if there are any."""
    names = [deck.name for deck in decks if deck.slides and not _is_supported(deck, declared)]
    if not names:
        return []
    return [
        f"The language of {', '.join(names)} is not supported, so the topics may be poor. Lector finds "
        "topics in English, Japanese, German, Spanish and French. Pin the right topics, and hide the others."
    ]


def _is_supported(deck: Deck, declared: str | None) -> bool:
    return deck_language(deck.slides, declared) in SUPPORTED


def _is_chinese(text: str, han: int) -> bool:
    """Tell Chinese from a few Japanese headings in kanji, by its particles and its own characters."""
    characters = "".join(_HAN.findall(text))
    foreign = characters.encode("cp932", errors="replace").count(b"?")
    return han > _KANJI_ONLY or foreign + len(re.findall("[的是了]", characters)) > 2


@cache
def _languages_by_word() -> Mapping[str, Sequence[str]]:
    codes = defaultdict(list)
    for code in _latin_languages():
        for word in stopwordsiso.stopwords(code):
            codes[word].append(code)
    return codes


@cache
def _latin_languages() -> frozenset[str]:
    lists = {code: stopwordsiso.stopwords(code) for code in stopwordsiso.langs()}
    return frozenset(c for c, words in lists.items() if 2 * sum(w[:1] < "ɐ" for w in words) > len(words))
