"""Finds the spans of a passage that could be terms."""

from collections.abc import Callable, Iterator, Sequence

from lector.scoring.topics.tokens import Passage, PosTag, Word, WordSpan

Candidates = Callable[[Passage], Iterator[WordSpan]]

_LONGEST = 4


def nouns_and_pairs(passage: Passage) -> Iterator[WordSpan]:
    """Yield the paper's candidates: single nouns and pairs of adjacent nouns."""
    nouns = {index for index, word in enumerate(passage.words) if word.tag == PosTag.NOUN}
    for index in sorted(nouns):
        yield index, index + 1
        if index + 1 in nouns:
            yield index, index + 2


def noun_phrases(passage: Passage) -> Iterator[WordSpan]:
    """Yield whole noun phrases of up to four words."""
    return (run for run in passage.noun_runs if fits(passage.words[run[0] : run[1]]))


def fits(words: Sequence[Word]) -> bool:
    """Check whether a span is short enough for a term. A Japanese affix is half a word."""
    return len(words) <= _LONGEST or sum(1 if len(word.key) > 1 else 0.5 for word in words) <= _LONGEST


def keys_of(candidates: Candidates) -> Callable[[Sequence[Passage]], list[tuple[str]]]:
    """Make a term finder that takes every candidate of a course as a term of its own."""

    def find(passages: Sequence[Passage]) -> list[tuple[str]]:
        return [(key,) for key in sorted({span_key(p, span) for p in passages for span in candidates(p)})]

    return find


def span_key(passage: Passage, span: WordSpan) -> str:
    return "".join(passage.keys[span[0] : span[1]])
