"""Finds the characters of fonts that do not say which letters they draw."""

import re
from collections import defaultdict

from lector.adapters.documents.pdf.glyphs import UNKNOWN, Glyph

_NO_LETTER = re.compile("[\x00-\x08\x10-\x1f\ue000-\uf8ff\ufffd\U000f0000-\U0010ffff]")
_FIRST_CODES = frozenset('!"#$%&')  # macOS numbers a font's glyphs from `!`, in the order of their use.
_LANGUAGES = ("en", "de", "fr", "es")
_FEWEST = 4
_LOST_SHARE = 0.2


def without_unmapped(glyphs: list[Glyph]) -> tuple[list[Glyph], bool]:
    """Mark those characters as unknown, and say whether they are a fair part of the page's text."""
    by_font: defaultdict[str, list[Glyph]] = defaultdict(list)
    for glyph in glyphs:
        if not (glyph.font.symbols or glyph.font.mathematics):
            by_font[glyph.font.name].append(glyph)
    lost = {name for name, typeset in by_font.items() if _is_unmapped(typeset)}
    if not lost:
        return glyphs, False
    share = sum(len(by_font[name]) for name in lost) / sum(map(len, by_font.values()))
    marked = [glyph._replace(text=UNKNOWN) if glyph.font.name in lost else glyph for glyph in glyphs]
    return marked, share >= _LOST_SHARE


def _is_unmapped(glyphs: list[Glyph]) -> bool:
    text = "".join(glyph.text for glyph in glyphs)
    inked = "".join(text.split())
    if len(set(inked)) < _FEWEST:  # Bullets.
        return len(inked) > 5 * _FEWEST and not inked.strip(f"\0{UNKNOWN}")
    if len(_NO_LETTER.findall(inked)) > len(inked) / 2:
        return True
    guessed = sum(glyph.guessed for glyph in glyphs if not glyph.text.isspace()) > len(inked) / 2
    numbered = set(inked) >= _FIRST_CODES and sum(map(_FIRST_CODES.__contains__, inked)) > len(inked) / 6
    return (guessed or numbered) and not _has_words(text)


def _has_words(text: str) -> bool:
    """Say whether the codes read as words or numbers, as those of old TeX fonts do."""
    from wordfreq import get_frequency_dict

    if not re.search(r"[^\d\s.,()/=+-]", text):
        return True
    words = re.findall(r"[^\W\d_]{3,}", text.lower())
    known = (
        sum(len(word) for word in words if word in get_frequency_dict(language, "small"))
        for language in _LANGUAGES
    )
    return any(letters > len("".join(text.split())) / 4 for letters in known)
