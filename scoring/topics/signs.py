"""Decides which letters, numerals and short codes are names, or parts of names, in a course.

"Hepatitis B", "T cells" and "p53" are names. "Step 2", "matrix A" and the "II" of a continued title are not.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from lector.scoring.topics.normalize import is_japanese
from lector.scoring.topics.stopwords import STOP_WORDS
from lector.scoring.topics.tokens import Passage, PosTag
from lector.scoring.topics.word_frequency import zipf

_NUMERAL = re.compile(r"\d+[a-z]?|[IVX]+")
# Before a noun, these count it, or are words of their own.
_NO_PREFIX = re.compile(r"\d+[a-z]?|[AIa]|[IVX]{2,}|[a-z]{2}|\w{3,}")
_CODE = re.compile(r"[A-Za-z]\w\w+\+?|[A-Z]\w\+?")
_NOUNS = (PosTag.NOUN, PosTag.SUFFIX)
_EVERYDAY = 4.3


class _Sign(NamedTuple):
    """A sign in one place, with the keys of the nouns that it touches."""

    slide: int
    place: int
    text: str
    before: str
    after: str
    in_title: bool


def resolve_signs(passages: Sequence[Passage]) -> list[Passage]:
    """Tag the signs that are names as nouns, and those that belong to a name as labels."""
    signs = [sign for slide, passage in enumerate(passages) for sign in _signs(slide, passage)]
    alike: dict[tuple[str, str, str], list[_Sign]] = defaultdict(list)
    for sign in signs:
        alike["", sign.text, ""].append(sign)
        if sign.before or sign.after:
            alike[sign.before, sign.text, "" if sign.before else sign.after].append(sign)
    loose = {(sign.slide, sign.text) for sign in signs if not sign.before and not sign.after}
    labels: dict[tuple[str, str], set[str]] = defaultdict(set)
    for before, text, after in alike:
        labels[before, after].add(text)
    tags: dict[int, dict[int, PosTag]] = defaultdict(dict)
    for (before, _, after), places in alike.items():
        if not before and not after:
            tag, named = PosTag.NOUN, _is_name(places, passages)
        else:
            bound = [sign for sign in places if sign.in_title or (sign.slide, sign.text) not in loose]
            tag, named = PosTag.LABEL, bool(bound) and _is_label(bound, len(labels[before, after]), passages)
        for sign in places if named else ():
            tags[sign.slide][sign.place] = max(tag, tags[sign.slide].get(sign.place, tag))
    return [_retagged(p, tags[slide]) if slide in tags else p for slide, p in enumerate(passages)]


def _signs(slide: int, passage: Passage) -> Iterator[_Sign]:
    words, sign = passage.words, PosTag.SIGN
    for place in [place for place, word in enumerate(words) if word.tag is sign]:
        word, left, right = words[place], words[place - 1], words[place + 1]
        text = passage.text[word.start : word.end]
        before = left.key if left.tag in _NOUNS and left.key not in STOP_WORDS else ""
        after = right.key if right.tag in _NOUNS and right.key not in STOP_WORDS else ""
        if is_japanese(after) and right.start == word.end:
            # 1型糖尿病 is a name, and 3回 a count. What stands before such a sign is another word.
            following = words[place + 2]
            after += following.key if len(after) == 1 and following.tag in _NOUNS else ""
            before, after = "", after if len(after) > 1 or not text.isdigit() else ""
        elif not before and (_NO_PREFIX.fullmatch(text) or left.key in STOP_WORDS):
            after = ""
        yield _Sign(slide, place, text, before, after, place < passage.title_length)


def _is_name(places: Sequence[_Sign], passages: Sequence[Passage]) -> bool:
    """Check whether a sign stands for something on its own: it heads a slide, or is a code that recurs."""
    text = places[0].text
    if _NUMERAL.fullmatch(text):
        return False
    free = [sign for sign in places if not sign.before]
    titles = [passages[sign.slide].title_length for sign in free if sign.in_title]
    if _CODE.fullmatch(text):
        return bool(titles) or (len(free) > 1 and len(text) > 2)
    return 1 in titles and (len(set(text)) == 2 or len(free) > len(titles))


def _is_label(places: Sequence[_Sign], siblings: int, passages: Sequence[Passage]) -> bool:
    """Check whether a sign and its noun are a name. `siblings` counts the signs that this noun takes."""
    sign, numeral = places[0], _NUMERAL.fullmatch(places[0].text)
    titled = sum(place.in_title for place in places)
    if titled:
        # A numeral that ends only titles counts the slides of one subject, unless it is alone: Henry VIII.
        alone = siblings == 1 and re.search("[VX]", sign.text) is not None
        return not numeral or bool(sign.after) or titled < len(places) or alone
    passage = passages[sign.slide]
    noun = sign.place + (-1 if sign.before else 1)
    if numeral:
        named = sign.after or not sign.text.isdigit()
        return bool(named) and len(places) > 1 and (siblings < 5 or not sign.text.isdigit())
    if sign.text.islower() and sign.text.isascii():
        return False
    rare = zipf(passage.phrase(noun, noun + 1), passage.language) < _EVERYDAY
    return (len(places) > 1 or siblings > 1) and (rare or not sign.before)


def _retagged(passage: Passage, tags: dict[int, PosTag]) -> Passage:
    words = list(passage.words)
    for place, tag in tags.items():
        words[place] = replace(words[place], tag=tag)
    return replace(passage, words=tuple(words))
