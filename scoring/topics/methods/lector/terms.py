"""Finds a course's terms: whole noun phrases, and the parts of them that are also used on their own."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from lector.scoring.topics.candidates import fits, span_key
from lector.scoring.topics.methods.lector.synonyms import group_synonyms
from lector.scoring.topics.normalize import is_japanese
from lector.scoring.topics.stopwords import STOP_WORDS
from lector.scoring.topics.tokens import NEVER_FIRST, NEVER_LAST, Passage, PosTag, WordSpan

_LONGEST_RUN = 8
_LONGEST_HEADING = 10
_LAWS = frozenset(["law", "principle", "theorem", "法則", "原理", "定理", "補題", "公式", "式"])
# Counts, short kana and hexadecimal numbers.
_SHORT_KANA = re.compile("[ぁ-ゖ]{2}")
_NO_TERM = re.compile(r"[\d一二三四五六七八九十]+[^a-z]?|.?番目|.?個|[ぁ-ゖ]|(?=.*\d)(0x)?[\da-f]{6,}")


def find_terms(passages: Sequence[Passage]) -> list[list[str]]:
    """Return the keys of the terms, in groups that mean the same."""
    keys: set[str] = set()
    contexts: dict[str, set[str]] = defaultdict(set)
    in_bodies: set[str] = set()
    actions: dict[str, str] = {}
    for passage in passages:
        runs = [run for run in passage.noun_runs if run[1] - run[0] <= _LONGEST_RUN]
        keys.update(span_key(passage, span) for span in _linked(passage, runs))
        for run in runs:
            whole = span_key(passage, run)
            if run[0] >= passage.title_length:
                in_bodies.add(whole)
            elif passage.words[run[0]].tag == PosTag.GERUND:
                actions[whole] = span_key(passage, (run[0] + 1, run[1]))
            for part in _parts(passage, run):
                key = whole if part == run else span_key(passage, part)
                if key not in keys and _is_term(passage, part):
                    contexts[key].add(whole)
                    if key == whole or len(contexts[key]) > 1 or _is_core(passage, part, run):
                        keys.add(key)
    # The title "Measuring similarity" says what is done with a term; "working memory" is met in a body too.
    keys -= {whole for whole, rest in actions.items() if whole not in in_bodies and rest in in_bodies}
    return group_synonyms(passages, {key for key in keys - STOP_WORDS if not _NO_TERM.fullmatch(key)})


def _parts(passage: Passage, run: WordSpan) -> Iterator[WordSpan]:
    """Yield the spans of a run that begin and end where a term can."""
    words = passage.words
    for first in range(*run):
        if words[first].tag in NEVER_FIRST or (first > run[0] and _is_piece(passage, first - 1, first)):
            continue
        for end in range(first + 1, run[1] + 1):
            cut = end < run[1] and _is_piece(passage, end - 1, end)
            if words[end - 1].tag not in NEVER_LAST and not cut and fits(words[first:end]):
                yield first, end


def _is_term(passage: Passage, span: WordSpan) -> bool:
    """Check that a span is more than labels and stop words, and is not cut from its label."""
    first, end = span
    words, label = passage.words, PosTag.LABEL
    if end <= passage.title_length and words[end - 1].key in STOP_WORDS:
        return False  # "Probability recap" is no term; "code review" will be met in a body too.
    if label in (words[first - 1].tag, words[end].tag):
        return False
    if end - first == 1 and _SHORT_KANA.fullmatch(words[first].key):
        return first < passage.title_length
    return any(word.tag != label and word.key not in STOP_WORDS for word in words[first:end])


def _is_piece(passage: Passage, left: int, right: int) -> bool:
    """Check whether a cut here would part two single kanji, which are seldom two words."""
    pair = passage.words[left].key + passage.words[right].key
    return len(pair) == 2 and is_japanese(pair[0])


def _is_core(passage: Passage, part: WordSpan, run: WordSpan) -> bool:
    """Check whether the part is its run less modifiers and stop words: "simple [reflex agent] example"."""
    words = passage.words
    opening = all(
        w.tag in (PosTag.MODIFIER, PosTag.GERUND) or w.key in STOP_WORDS for w in words[run[0] : part[0]]
    )
    return opening and all(word.key in STOP_WORDS for word in words[part[1] : run[1]])


def _linked(passage: Passage, runs: Sequence[WordSpan]) -> Iterator[WordSpan]:
    """Yield phrases joined by "of" or "の" in a heading or a law's name: "curse of dimensionality"."""
    words = passage.words
    for (first, link), (second, end) in pairwise(runs):
        if second != link + 1 or words[link].tag != PosTag.LINK or not fits(words[first:end]):
            continue
        heads = {words[link - 1].key, words[end - 1].key}
        if (end <= passage.title_length <= _LONGEST_HEADING or heads & _LAWS) and not heads & STOP_WORDS:
            yield first, end
