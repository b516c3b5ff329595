"""Joins the terms that mean the same: inflections, katakana variants, acronyms and English glosses."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set

from lector.scoring.topics.candidates import span_key
from lector.scoring.topics.european import INFLECTED
from lector.scoring.topics.matcher import KeyIndex
from lector.scoring.topics.normalize import is_japanese, topic_key
from lector.scoring.topics.tokens import Passage, PosTag

# Long vowels are optional in long words only: サーバー is サーバ, but パース is not パス.
_OPTIONAL_VOWEL = re.compile("(?<=[ァ-ヺー]{3})ー|(?<=[ァ-ヺー]{2}ェ)イ")
_ACRONYM = re.compile("[A-Z]{2,6}s?")
_LONG_ACRONYM = re.compile("(?<![A-Za-z])[A-Z]{3,6}s?(?![A-Za-z])")
_LONGEST = 6


def group_synonyms(passages: Sequence[Passage], keys: Set[str]) -> list[list[str]]:
    """Put every key in one group of synonyms. A short form that is defined in two ways joins neither."""
    meanings: dict[str, set[str]] = defaultdict(set)
    for passage in passages:
        for other, term in (*_definitions(passage, keys), *_neighbours(passage, keys)):
            meanings[other].add(term)
    term_of = {other: min(terms) for other, terms in meanings.items() if len(terms) == 1}
    lemmas = _lemmas([passage for passage in passages if passage.language in INFLECTED], keys)
    groups: dict[str, list[str]] = defaultdict(list)
    for key in sorted(keys):
        term = term_of.get(key, key)
        term = term_of.get(term, term)
        groups[_OPTIONAL_VOWEL.sub("", lemmas.get(term, term))].append(key)
    return list(groups.values())


def _lemmas(passages: Sequence[Passage], keys: Set[str]) -> dict[str, str]:
    """Map the keys of inflected terms to those of their dictionary forms."""
    index = KeyIndex(keys if passages else ())
    return {
        key: "".join(word.lemma or word.key for word in passage.words[first:end])
        for passage in passages
        for first, end, key in index.spans(passage.keys)
        if passage.words[end - 1].tag < PosTag.LINK
    }


def _definitions(passage: Passage, keys: Set[str]) -> Iterator[tuple[str, str]]:
    """Yield (other name, term) from "term (other name)" and "ACRONYM (term)"."""
    if "(" not in passage.text:
        return
    marks = [passage.text[word.start : word.end] for word in passage.words]
    for opening in (index for index, mark in enumerate(marks) if mark == "("):
        closing = next(
            (i for i in range(opening + 2, opening + _LONGEST + 2) if marks[i : i + 1] == [")"]), 0
        )
        inside = marks[opening + 1 : closing]
        key = span_key(passage, (opening + 1, closing))
        if key not in keys or not all(passage.keys[opening + 1 : closing]):
            continue
        for first in range(max(opening - _LONGEST, 0), opening):
            before, term = marks[first:opening], span_key(passage, (first, opening))
            if term in keys and all(passage.keys[first:opening]):
                if _abbreviates(inside, before) or _glosses(inside, before):
                    yield key, term
                    break
                if _abbreviates(before, inside):
                    yield term, key


def _neighbours(passage: Passage, keys: Set[str]) -> Iterator[tuple[str, str]]:
    """Yield (acronym, term) where both are on one slide. Two letters would fit some phrase by chance."""
    acronyms = sorted(set(_LONG_ACRONYM.findall(passage.text)))
    for first, end in passage.noun_runs if acronyms else ():
        for acronym in acronyms:
            if passage.text[passage.words[first].start].upper() == acronym[0]:
                words = [passage.phrase(index, index + 1) for index in range(first, end)]
                pair = topic_key(acronym), span_key(passage, (first, end))
                if acronym not in words and keys >= set(pair) and _abbreviates([acronym], words):
                    yield pair


def _abbreviates(short: Sequence[str], long: Sequence[str]) -> bool:
    if len(short) != 1 or not _ACRONYM.fullmatch(short[0]):
        return False
    parts = [part for word in long for part in word.split("-") if part]
    spellings = (parts, long, [part for part in parts if part not in ("of", "based")])
    return any(
        "".join(part[0] for part in words).upper() == short[0].removesuffix("s") for words in spellings
    )


def _glosses(english: Sequence[str], japanese: Sequence[str]) -> bool:
    """Check for a translation in brackets. It needs two words: one may be an example or a file's name."""
    plain = all(re.fullmatch("[A-Za-z][a-z-]+", word) for word in english)
    compound = len(japanese) > 1 or len(japanese[0]) > 3
    return plain and compound and len(english) > 1 and all(map(is_japanese, japanese))
