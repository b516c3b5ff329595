"""Turns extracted characters into the text that a person sees on the slide."""

import re
import unicodedata
from collections.abc import Iterable

from lector.scoring.slides import Slide

GAP = "…"
"""Stands where mathematics or garbled text was dropped, so that its neighbours make no false phrase."""

JAPANESE = "々〆ぁ-ゖァ-ヺー㐀-䶿一-鿿"

# NFKC fixes the Kangxi radicals, but not those of the supplement that look like a whole kanji.
_RADICALS = str.maketrans(
    "⺁⺇⺋⺎⺏⺐⺒⺓⺔⺕⺛⺞⺠⺦⺫⺯⺱⺲⺼⺽⺾⻁⻂⻃⻄⻅⻆⻉⻋⻑⻒⻓⻔⻖⻘⻙⻚⻛⻜⻝⻢⻣⻤⻥⻦⻧⻨⻩⻪⻫⻬⻭⻮⻯⻰⻱⻲",
    "厂几㔾兀尣尢巳幺彑彐旡歺民丬罒糹罓罒月臼艹虎衤覀西见角贝车長镸长门阝青韦页风飞食马骨鬼鱼鸟卤麦黄黾斉齐歯齿竜龙龜亀",
)
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060-\u2064\ufe00-\ufe0f\ufeff]")
_BULLET = re.compile(r"^(?:\s*(?:[•‣⁃∙·・■-◿★☆✓✔❖➔-➾\ue000-\uf8ff]|[-–—*](?=\s)))+\s*")
# Mathematical letters, private-use and control characters.
_DEBRIS = re.compile(
    "[\U0001d400-\U0001d7ffℎ\ue000-\uf8ff\U000f0000-\U0010ffff\ud800-\udfff\ufffc-\uffff"
    "\x00-\x08\x0e-\x1f\x7f-\x9f]+"
)
_VARIABLE = "[\U0001d400-\U0001d6a3ℎ]"
# A variable that is part of a term: k-means, p値, A*. Office doubles it.
_IN_TERM = re.compile(rf"(?<!\w)({_VARIABLE})\1?\s?(?=[-‐][A-Za-z]{{3}}|[∗*]\s+[A-Za-z]{{4}})")
_STAR = re.compile(r"(?<=[A-Z])\s?∗")
_FUNCTION = r"(?:arg ?)?(?:exp|log|ln|sinh?|cosh?|tanh?|lim|max|min|det|sup|inf|mod)"
_SIGNS = r"[-\s\d()\[\]{}|=+−*∗/<>^_′±×·∀-⋿α-ωΑ-Ω\u0300-\u036f\u20d0-\u20ff]"
# A gap swallows the signs, indices and function names around it.
_AROUND = rf"(?:{_SIGNS}|\b{_FUNCTION}\b(?!\s[a-z]{{2}}))"
_FORMULA = re.compile(rf"(?:(?<![A-Za-z]){_AROUND}{{0,40}})?{GAP}(?:{_AROUND}|[\W_]{{0,4}}{GAP})*")
_PADDING = re.compile(rf"(?<=[A-Za-z0-9])\s(?=[{JAPANESE}])|(?<=[{JAPANESE}])\s(?=[A-Za-z0-9])")
_WORD = re.compile(r"[^\W\d_α-ωΑ-Ω]")
# The large signs of Office's equations come out of a PDF as letters of the scripts from Syriac to Ethiopic.
_SCRIPTS = "[\u0700-\u10ff\u1200-\u137f]"
_MISMAPPED = re.compile(rf"(?<!{_SCRIPTS})({_SCRIPTS})\1*(?!{_SCRIPTS})")


def has_bullet(line: str) -> bool:
    return bool(_BULLET.match(line))


def variable(letter: str) -> str:
    """Return an ASCII letter as a letter of mathematics, which `clean` keeps only as part of a term."""
    return unicodedata.lookup(f"MATHEMATICAL BOLD {'CAPITAL' if letter.isupper() else 'SMALL'} {letter}")


def is_variable(character: str) -> bool:
    return bool(re.fullmatch(_VARIABLE, character))


def clean(paragraph: str) -> str:
    """Return one line of plain text without its bullet; empty if nothing but debris was there."""
    text = _BULLET.sub("", _INVISIBLE.sub("", paragraph)).translate(_RADICALS)
    text = _STAR.sub("*", _IN_TERM.sub(lambda found: _normalised(found[1]), text))
    text = _DEBRIS.sub(GAP, text)
    if GAP in text or len(text) <= 2:
        text = _MISMAPPED.sub(GAP, text)
    # NFKC would spell the gap as three full stops.
    text = f" {GAP} ".join(map(_normalised, text.split(GAP)))
    text = " ".join((_FORMULA.sub(f" {GAP} ", text) if GAP in text else text).split())
    if GAP in text and not _WORD.search(text):
        return ""
    return text.strip(f"{GAP} ") if any(map(str.isalnum, text)) else ""


def _normalised(text: str) -> str:
    """Apply NFKC, and drop narrow spaces between Latin and Japanese text. Full-width spaces are meant."""
    return " ".join(_PADDING.sub("", unicodedata.normalize("NFKC", part)) for part in text.split("\u3000"))


def join_lines(first: str, second: str) -> str:
    """Join two lines of one sentence. Japanese has no space at a wrap."""
    first, second = first.rstrip(), second.lstrip()
    ends = first[-1:] + second[:1]
    wide = any(unicodedata.east_asian_width(end) in "WF" for end in ends)
    return first + second if wide or len(ends) < 2 else f"{first} {second}"


def make_slide(title: str, paragraphs: Iterable[str]) -> Slide:
    return Slide(clean(title), "\n".join(filter(None, map(clean, paragraphs))))
