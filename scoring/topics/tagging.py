"""Turns slides into passages of tagged words, in whichever script each word is written."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache

import msgspec

from lector.scoring.progress import Progress, silent
from lector.scoring.slides import Deck, Slide
from lector.scoring.topics.asides import asides
from lector.scoring.topics.cache import Cache, remembered
from lector.scoring.topics.english import tag_english
from lector.scoring.topics.european import INFLECTED, lemma, tag_european
from lector.scoring.topics.japanese import tag_japanese
from lector.scoring.topics.languages import SUPPORTED, by_function_words, deck_language
from lector.scoring.topics.normalize import JAPANESE, LETTERS, is_japanese, topic_key
from lector.scoring.topics.tokens import Passage, PosTag, Word

VERSION = "words 5"
"""Part of every cache key: change it whenever the same slide would give other words."""

_TOKEN = re.compile(
    r"(?P<address>\d{0,2}https?://[!-~]+|www\.[!-~]+|(?<![!-~])[!-?A-~]+@[!-~]+)"
    rf"|(?P<japanese>[{JAPANESE}]{{1,400}})"
    r"|(?P<elision>(?i:[cdjlmnst]|qu)['’](?=[^\W\d_]{2}))"
    rf"|(?P<word>(?:(?<![!-~])\.(?=[a-z]{{3}}))?{LETTERS}(?:[-‐–.'’_]{LETTERS})*(?:\+\+|[#*+](?!\w))?)"
    r"|(?P<joiner>(?<=[ァ-ヺー])[・=](?=[ァ-ヺ])|(?<=s)['’](?= ))"
    r"|\S"
)
# Letters of mathematics, which NFKC would pass off as words: 𝑑𝑡 is not "dt".
_MATHEMATICS = re.compile("[\U0001d400-\U0001d7ffℎℓ]+")
_SIGN = re.compile(r"(?:[a-zA-Z][a-z]?\d{0,4}|\d{1,4}[a-z]?|[IVX]{2,4}|[α-ωΑ-Ω]\d?)[+*]?")
_DEBRIS = re.compile(
    r"(\w)\1+|[a-zA-Z][a-z]?\d*|\w{1,2}_.*|.*\d[.\d]\d.*|\d+[a-z]{1,2}|[Ͱ-Ͽ].{0,2}|.{40,}|.*[ˆˇ˜¯].*"
)
# Names with a long number, such as H1N1, ISO9001 and SHA-256.
_NUMBERED_NAME = re.compile(r"[A-Z][A-Za-z]+-?\d{3,5}|[A-Z]{3}")
_OPERATOR = re.compile(r"[=+−^∙<>{}|×÷∑∫∂√≈≤≥∝∈]")
_OPERAND_LENGTH = 6
_PASSAGE = msgspec.msgpack.Decoder(Passage)

Splitter = Callable[[str], list[tuple[str, PosTag]]]


def tag_decks(
    decks: Sequence[Deck], declared: str | None, store: Cache, progress: Progress = silent
) -> list[Passage]:
    """Turn each slide into a passage, reusing those in the cache. `declared` is the course's language."""
    split = cache(tag_japanese)

    def compute(missing: list[tuple[Slide, str]]) -> Iterator[bytes]:
        for done, (slide, language) in enumerate(missing, 1):
            yield msgspec.msgpack.encode(tag_slide(slide, language, split))
            progress("Reading words", done, len(missing))

    languages = (deck_language(deck.slides, declared) for deck in decks)
    slides = [(slide, code) for deck, code in zip(decks, languages, strict=True) for slide in deck.slides]
    return list(map(_PASSAGE.decode, remembered(store, VERSION, slides, compute)))


def tag_slide(slide: Slide, language: str = "en", split: Splitter = tag_japanese) -> Passage:
    """Tag a slide in its deck's `language`, unless it is clearly in another that is supported."""
    title = " ".join(_clean(slide.title).split())
    lines = [title, *filter(None, (" ".join(line.split()) for line in _clean(slide.body).splitlines()))]
    text = "\n".join(lines)
    expected = "en" if language in ("ja", "zh") else language
    language = "ja" if is_japanese(text) else by_function_words(text, expected, SUPPORTED)
    words: list[Word] = []
    offset = 0
    for line in lines:
        words += _line_words(line, offset, split, language)
        offset += len(line) + 1
        words.append(Word(offset - 1, offset - 1, PosTag.BREAK, ""))
    return Passage(text, tuple(words), sum(word.start < len(title) for word in words), language)


def _clean(text: str) -> str:
    readable = text.encode(errors="replace").decode()
    return unicodedata.normalize("NFKC", _MATHEMATICS.sub("∙", readable))


def _line_words(line: str, offset: int, split: Splitter, language: str) -> Iterator[Word]:
    tokens = [token for token in _TOKEN.finditer(line) if token.lastgroup != "joiner"]
    spellings = ["X" if _is_label(token) else token[0].lstrip(".") or "." for token in tokens]
    if line.isupper() and len(tokens) > 1:
        spellings = [word.title() if len(word) > 3 or language != "ja" else word for word in spellings]
    if language in ("en", "ja"):
        tags = tag_english(spellings, borrowed=language == "ja")
    else:
        tags = tag_european(spellings, language)
    unread = asides(line, title=offset == 0)
    for token, spelling, tag in zip(tokens, spellings, tags, strict=True):
        start = token.start()
        pieces = split(token[0]) if token.lastgroup == "japanese" else [(token[0], _role(token, tag))]
        for text, role in pieces:
            key = topic_key(text) if token.lastgroup in ("word", "japanese", "elision") else ""
            base = topic_key(lemma(spelling, language)) if len(key) > 3 and language in INFLECTED else key
            tagged = PosTag.SYMBOL if any(start in span for span in unread) else role
            yield Word(offset + start, offset + start + len(text), tagged, key, "" if base == key else base)
            start += len(text)


def _role(token: re.Match[str], tag: PosTag) -> PosTag:
    word = token[0]
    if token.lastgroup != "word":
        return tag if token.lastgroup == "elision" else PosTag.SYMBOL
    sign = _SIGN.fullmatch(word) is not None
    if (sign or (len(word) <= _OPERAND_LENGTH and word.islower())) and _is_operand(token):
        return PosTag.SYMBOL
    if tag in (PosTag.OTHER, PosTag.LINK, PosTag.INFIX) and word.isalpha() and not _is_label(token):
        return tag
    if sign:
        return PosTag.SIGN
    if _DEBRIS.fullmatch(word) and not _NUMBERED_NAME.fullmatch(word):
        return PosTag.SYMBOL
    return tag if re.search(r"[^\W\d]", word) else PosTag.SYMBOL


def _is_label(token: re.Match[str]) -> bool:
    """Check for a capital or a Roman numeral that is no word here, as "A" is none in "vitamin A"."""
    word, line = token[0], token.string
    if word in ("A", "I", "Y", "O", "E", "U", "À"):
        return bool(re.search(r"\w ?$", line[: token.start()]) or is_japanese(line[token.end() :][:1]))
    return word.isupper() and _SIGN.fullmatch(word) is not None


def _is_operand(token: re.Match[str]) -> bool:
    """Check whether the word is beside an operator or is called as a function, as in "= exp(x)"."""
    before, after = token.string[max(token.start() - 2, 0) : token.start()], token.string[token.end() :][:2]
    if re.search(r"\w\w\+ $", token.string[max(token.start() - 4, 0) : token.start()]):
        before = ""  # The plus of "CD4+ T cells" ends a word.
    return after.startswith("(") or _OPERATOR.search(before.strip()[-1:] + after.strip()[:1]) is not None
