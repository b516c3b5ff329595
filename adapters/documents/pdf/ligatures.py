"""Restores the ligatures that a PDF gives as other characters, such as `func(on` and `classi\\0er`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product

from lector.adapters.documents.pdf.lines import Line

_LIGATURES = ("ti", "fi", "fl", "ff", "tt", "ft", "tf", "ffi", "ffl", "tti")
_CALIBRI = str.maketrans({"Ɵ": "ti", "Ʃ": "tt", "ƫ": "tti", "ƞ": "tf"})
_INSIDE = re.compile(r"[A-Za-z]+(?:(?:(?<=[a-z])[A-Z]|[^A-Za-z\s])[a-z]+)+")
_SUSPECT = re.compile(r"(?<=[a-z])[^a-z\s][a-z]|[A-Z][^A-Za-z\s][a-z]|\0")
_STAND_IN = re.compile(r"(?<=.)[^a-z]")
_MOST_IN_WORD = 3
_RARE, _COMMON = 3e-8, 1e-6
_LONG = 8


def with_ligatures(pages: list[list[Line]]) -> list[list[Line]]:
    """Repair the words. A character counts as a ligature if that makes words of the deck's non-words."""
    texts = [line.text for page in pages for line in page if not line.code and _SUSPECT.search(line.text)]
    meanings = _meanings({word for text in texts for word in _broken_words(text)})
    if not meanings and not any("\0" in text or text != text.translate(_CALIBRI) for text in texts):
        return pages
    meanings["\0"] = _LIGATURES
    word = re.compile(rf"[A-Za-z{re.escape(''.join(meanings))}]+")

    def repaired(line: Line) -> Line:
        text = word.sub(lambda found: _repaired(found, meanings), line.text.translate(_CALIBRI))
        return replace(line, text=text if text.strip() else line.text)

    return [[line if line.code else repaired(line) for line in page] for page in pages]


def _frequency(word: str) -> float:
    from wordfreq import get_frequency_dict  # Slow to load, and many decks have no suspect word.

    return get_frequency_dict("en").get(word.lower(), 0)


def _broken_words(text: str) -> Iterator[str]:
    """Yield the words that hold an odd character, and are not made of common words or a call in code."""
    for found in _INSIDE.finditer(text):
        parts = re.findall("[A-Za-z][a-z]*", found[0])
        is_call = "(" in found[0] and _closes(text[found.end() :])
        if not is_call and not all(len(part) > 2 and _frequency(part) >= _COMMON for part in parts):
            yield found[0]


def _closes(text: str) -> bool:
    return ")" in text.partition("(")[0]


def _meanings(words: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """Return the ligatures that each character stands for, judged by two words or by one long one."""
    evidence: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for word in words:
        odd = sorted(set(_STAND_IN.findall(word)))
        if len(odd) > 2 or _frequency(word) >= _RARE:
            continue
        for ligatures in product(_LIGATURES, repeat=len(odd)):
            pairs = dict(zip(odd, ligatures, strict=True))
            whole = word[0] + word[1:].translate(str.maketrans(pairs))
            if len(whole) > 4 and _frequency(whole) >= _COMMON:
                for pair in pairs.items():
                    evidence[pair].add(whole.lower())
    meanings: dict[str, tuple[str, ...]] = {}
    for (character, ligature), found in sorted(evidence.items(), key=lambda item: (-len(item[1]), item[0])):
        if len(found) > 1 or max(map(len, found)) >= _LONG:
            meanings[character] = (*meanings.get(character, ()), ligature)
    return meanings


def _repaired(found: re.Match[str], meanings: dict[str, tuple[str, ...]]) -> str:
    """Return the commonest word that the letters can stand for, or else the best guess."""
    word = found[0]
    odd = [at for at, character in enumerate(word) if character in meanings]
    letters = sum(map(str.islower, word))
    is_bracket = word.count("(") == 1 and _closes(found.string[found.end() :])
    if not odd or letters < 2 or len(odd) > _MOST_IN_WORD or _frequency(word) >= _RARE:
        return word
    inner = [at for at in odd if 0 < at < len(word) - 1 and word[at + 1].islower()]
    core = word.strip("".join(meanings))
    if (
        not inner
        and "\0" not in word
        and (is_bracket or (len(core) > 2 and _frequency(core) >= 10 * _COMMON))
    ):
        return word
    options = [
        (*meanings[character], *[character] * (at not in inner and character != "\0"))
        if at in odd
        else (character,)
        for at, character in enumerate(word)
    ]
    best = max(map("".join, product(*options)), key=lambda one: _frequency(re.sub(r"^\W+|\W+$", "", one)))
    if _frequency(re.sub(r"^\W+|\W+$", "", best)) >= _RARE:
        return best
    if "\0" in word:  # Its pieces would pass for words.
        return "\0" if inner else word
    if is_bracket or any(word[at] in "-'’./_" or word[at].isalnum() for at in inner):
        return word
    return "".join(meanings[character][0] if at in inner else character for at, character in enumerate(word))
