"""Turns slides into passages of tagged words, in whichever script each word is written."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from lector.scoring.progress import Progress, silent
from lector.scoring.slides import Slide
from lector.scoring.topics.cache import Cache, remembered
from lector.scoring.topics.english import tag_english
from lector.scoring.topics.japanese import tag_japanese
from lector.scoring.topics.normalize import JAPANESE, LETTERS, is_japanese, topic_key
from lector.scoring.topics.tokens import Passage, PosTag, Word

VERSION = "words 3"
"""Part of every cache key: change it whenever the same slide would give other words."""

_TOKEN = re.compile(
    r"(?P<address>https?://[!-~]+|www\.[!-~]+|(?<![!-~])[!-?A-~]+@[!-~]+)"
    rf"|(?P<japanese>[{JAPANESE}]{{1,400}})"
    rf"|(?P<word>(?:(?<![!-~])\.(?=[a-z]{{3}}))?{LETTERS}(?:[-‐–.'’_]{LETTERS})*(?:\+\+|[#*](?!\w))?)"
    r"|(?P<joiner>(?<=[ァ-ヺー])[・=](?=[ァ-ヺ])|(?<=s)['’](?= ))"
    r"|\S"
)
# Letters of mathematics, which NFKC would pass off as words: 𝑑𝑡 is not "dt".
_MATHEMATICS = re.compile("[\U0001d400-\U0001d7ffℎℓ]+")
_DEBRIS = re.compile(r"(\w)\1+|[a-zA-Z][a-z]?\d*|\w{1,2}_.*|.*\d[.\d]\d.*|\d+[a-z]{1,2}|[Ͱ-Ͽ].{0,2}|.{40,}")
_OPERATOR = re.compile(r"[=+−^∙<>{}|×÷∑∫∂√≈≤≥∝∈]")
_OPERAND_LENGTH = 6
_TAGS = tuple(PosTag)

Splitter = Callable[[str], list[tuple[str, PosTag]]]


def tag_slides(slides: Sequence[Slide], store: Cache, progress: Progress = silent) -> list[Passage]:
    """Turn each slide into a passage, reusing those in the cache."""
    split = cache(tag_japanese)

    def compute(missing: list[Slide]) -> Iterator[bytes]:
        for done, slide in enumerate(missing, 1):
            passage = tag_slide(slide, split)
            yield json.dumps([passage.text, passage.words, passage.title_length]).encode()
            progress("Reading words", done, len(missing))

    return [
        Passage(text, tuple(Word(start, end, _TAGS[tag], key) for start, end, tag, key in words), length)
        for text, words, length in map(json.loads, remembered(store, VERSION, slides, compute))
    ]


def tag_slide(slide: Slide, split: Splitter = tag_japanese) -> Passage:
    title = " ".join(_clean(slide.title).split())
    lines = [title, *filter(None, (" ".join(line.split()) for line in _clean(slide.body).splitlines()))]
    words: list[Word] = []
    offset, japanese = 0, any(map(is_japanese, lines))
    for line in lines:
        words += _line_words(line, offset, split, japanese)
        offset += len(line) + 1
        words.append(Word(offset - 1, offset - 1, PosTag.BREAK, ""))
    return Passage("\n".join(lines), tuple(words), sum(word.start < len(title) for word in words))


def _clean(text: str) -> str:
    readable = text.encode(errors="replace").decode()
    return unicodedata.normalize("NFKC", _MATHEMATICS.sub("∙", readable))


def _line_words(line: str, offset: int, split: Splitter, japanese: bool) -> Iterator[Word]:
    tokens = [token for token in _TOKEN.finditer(line) if token.lastgroup != "joiner"]
    english = tag_english([token[0].lstrip(".") or "." for token in tokens], borrowed=japanese)
    for token, tag in zip(tokens, english, strict=True):
        start = offset + token.start()
        pieces = split(token[0]) if token.lastgroup == "japanese" else [(token[0], _role(token, tag))]
        for text, role in pieces:
            key = topic_key(text) if token.lastgroup in ("word", "japanese") else ""
            yield Word(start, start + len(text), role, key)
            start += len(text)


def _role(token: re.Match[str], tag: PosTag) -> PosTag:
    word, following = token[0], token.string[token.end() : token.end() + 3].lstrip()
    if token.lastgroup != "word":
        return PosTag.SYMBOL
    if word.isdigit():
        # 2進数 and 1次元 are terms; a number before an English word only counts it.
        return PosTag.MODIFIER if len(word) == 1 and re.match("[一-鿿]{2}", following) else PosTag.SYMBOL
    if len(word) <= _OPERAND_LENGTH and word.islower() and _is_operand(token):
        return PosTag.SYMBOL
    if tag in (PosTag.OTHER, PosTag.LINK) or not _DEBRIS.fullmatch(word):
        return tag if re.search(r"[^\W\d]", word) else PosTag.SYMBOL
    if len(word) == 1 and re.match("[ァ-ヺ一-鿿]", following):
        return PosTag.MODIFIER
    # Two letters may be a command (mv) or a product of variables (dt): only a heading is taken on trust.
    return tag if word == token.string and len(set(word)) == 2 and word.isalpha() else PosTag.SYMBOL


def _is_operand(token: re.Match[str]) -> bool:
    """Check whether the word is beside an operator or is called as a function, as in "= exp(x)"."""
    before, after = token.string[max(token.start() - 2, 0) : token.start()], token.string[token.end() :][:2]
    return after.startswith("(") or _OPERATOR.search(before.strip()[-1:] + after.strip()[:1]) is not None
