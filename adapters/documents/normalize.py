"""Turns extracted characters and wrapped lines into the text that a person sees on the slide."""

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
CID = re.compile(r"\(cid: ?\d+\)")
"""What some converters write for a character that they could not identify."""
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
_FINISHED = re.compile(r"[.!?:。．！？：][\"'”’)）」]*\s*$")
_OPEN_END = re.compile(
    r"(?:\b(?:an?|the|of|to|and|or|for|with|in|on|by|from|that|is|are|as|at|than)|[,、，(（「をがに]|(?<!も)の)\s*$"
)
# No Japanese line starts with a particle, a small kana, a long vowel or a closing mark.
_OPEN_START = re.compile(r"[をんっゃゅょるァィゥェォッャュョンー、。，）」]|[がにのはでとも][^ぁ-ん]")
_COMMON = 3.0  # On the Zipf scale: once in a million words.


def has_bullet(line: str) -> bool:
    return bool(_BULLET.match(line))


def variable(letter: str) -> str:
    """Return an ASCII letter as a letter of mathematics, which `clean` keeps only as part of a term."""
    return unicodedata.lookup(f"MATHEMATICAL BOLD {'CAPITAL' if letter.isupper() else 'SMALL'} {letter}")


def is_variable(character: str) -> bool:
    return bool(re.fullmatch(_VARIABLE, character))


def plain_letters(character: str) -> str:
    """Return the kanji that a radical stands in for, or a ligature's letters; else the character itself."""
    stands_in = "\u2e80" <= character <= "\u2fdf" or "\ufb00" <= character <= "\ufb06"
    return unicodedata.normalize("NFKC", character.translate(_RADICALS)) if stands_in else character


def clean(paragraph: str) -> str:
    """Return one line of plain text without its bullet; empty if nothing but debris was there."""
    text = _BULLET.sub("", _INVISIBLE.sub("", paragraph)).translate(_RADICALS)
    text = _STAR.sub("*", _IN_TERM.sub(lambda found: _normalised(found[1]), text))
    text = _DEBRIS.sub(GAP, CID.sub(GAP, text))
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


def is_finished(line: str) -> bool:
    return bool(_FINISHED.search(line))


def is_unfinished(line: str, following: str) -> bool:
    """Return whether the two lines cannot stand apart."""
    return bool(_OPEN_END.search(line) or (_OPEN_START.match(following) and not is_finished(line)))


def splits_word(line: str, following: str) -> bool:
    """Return whether the end of a Japanese line and the start of the next make a word: `施`, `行`."""
    ends = re.search(f"[{JAPANESE}]{{1,6}}$", line.rstrip()), re.match(f"[{JAPANESE}]{{1,6}}", following)
    if not (ends[0] and ends[1]):
        return False
    from wordfreq import get_frequency_dict

    words, before, after = get_frequency_dict("ja", "small"), ends[0][0], ends[1][0]
    return any(
        before[at:] + after[: to + 1] in words for at in range(len(before)) for to in range(len(after))
    )


def join_hyphenated(before: str, after: str) -> str:
    """Join across a line-end hyphen, kept only in a compound: `algorithm`, but `depth-first`."""
    from wordfreq import zipf_frequency  # Slow to load, and many decks have no such hyphen.

    head, tail = re.split(r"\W", before)[-1], re.split(r"\W", after)[0]
    are_words = all(zipf_frequency(part, "en") >= _COMMON for part in (head, tail))
    compound = not tail[:1].islower() or (are_words and zipf_frequency(head + tail, "en") < 1.8)
    return f"{before}-{after}" if compound else before + after
