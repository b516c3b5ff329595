"""Records how a slide uses each term that is written on it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lector.scoring.topics.methods.lector.outline import Outline
from lector.scoring.topics.stopwords import STOP_WORDS
from lector.scoring.topics.tokens import Passage, PosTag, WordSpan
from lector.scoring.topics.vocabulary import Occurrence

_DEFINED_BY = re.compile(
    r"とは|と呼|という|といい|」| (?:is|are) (?:an? |the |defined)| refers? to| \([A-Z]{2}"
)
_NAMED_BY = re.compile(r"(?:called|known as|termed|referred to as) (?:an? |the )?[\"“‘']?$")


@dataclass(slots=True)
class Use:
    """One term on one slide. An occurrence is `free` if it is not part of a longer term that recurs."""

    first: int
    end: int
    is_title: bool
    """Whether it is the whole title."""
    count: int = 0
    whole: int = 0
    free: int = 0
    heads: bool = False
    """Whether it is free in the title."""
    defined: bool = False


def read_usage(outline: Outline) -> list[dict[int, Use]]:
    """Return the uses of each slide's terms."""
    corpus = outline.corpus
    counts = Counter(o.term for found in corpus.occurrences for o in found)
    lasting = [counts[number] > 1 or term.given for number, term in enumerate(corpus.terms)]
    given = [term.given for term in corpus.terms]
    usage = [_uses(*slide, lasting, given) for slide in zip(corpus.passages, corpus.occurrences, strict=True)]
    for slide in outline.housekeeping:
        usage[slide] = {term: use for term, use in usage[slide].items() if given[term]}
    if len(usage) > len(outline.covers):
        _drop_credits(outline, usage, given)
    return usage


def _drop_credits(outline: Outline, usage: list[dict[int, Use]], given: Sequence[bool]) -> None:
    """Remove the names of the course, its teachers and their places, which the covers give."""
    passages, covers = outline.corpus.passages, outline.covers
    inside = {term for slide, uses in enumerate(usage) if slide not in covers for term in uses}
    titled = {term for uses in usage for term, use in uses.items() if use.heads}
    on_covers = Counter(term for cover in covers for term in usage[cover] if not given[term])
    running = {term for term, count in on_covers.items() if count > max(1, len(covers) / 2)}
    for cover in covers:
        uses = usage[cover]
        names = {
            t for t, use in uses.items() if not (use.heads or given[t]) and _is_name(passages[cover], use)
        }
        own = uses.keys() - running - (names - inside)
        # Covers that differ only in a number, as in "Sorting 1" and "Sorting 2", share their subject.
        own = own or {term for term in uses if uses[term].heads and term in inside}
        usage[cover] = {term: use for term, use in uses.items() if term in own}
    for term in running - titled:
        for uses in usage if on_covers[term] > 2 else ():
            uses.pop(term, None)


def _is_name(passage: Passage, use: Use) -> bool:
    """Check whether a phrase is on a line that has no more than a name or an address would."""
    text, start = passage.text, passage.words[use.first].start
    return len(text[text.rfind("\n", 0, start) + 1 :].partition("\n")[0].split()) <= 6


def _uses(
    passage: Passage, found: Sequence[Occurrence], lasting: Sequence[bool], given: Sequence[bool]
) -> dict[int, Use]:
    tags, runs = [word.tag for word in passage.words], set(_whole_phrases(passage))
    label, link, sign = PosTag.LABEL, PosTag.LINK, PosTag.SIGN
    uses: dict[int, Use] = {}
    covered = 0
    for one in sorted(found, key=lambda o: (o.first, -o.end)):
        term, first, end = one.term, one.first, one.end
        if (label in (tags[first - 1], tags[end]) or tags[end - 1] >= sign) and not given[term]:
            continue
        linked = end - first > 2 and link in tags[first:end]
        free = end > covered
        if lasting[term] and free and not linked and passage.keys[end - 1] not in STOP_WORDS:
            covered = end
        use = uses.get(term) or uses.setdefault(
            term, Use(first, end, (first, end) == (0, passage.title_length))
        )
        whole = linked or (first, end) in runs or (given[term] and free)
        use.count += 1
        use.whole += whole
        use.free += free
        use.heads |= free and first < passage.title_length
        use.defined = use.defined or (whole and _is_defined(passage, first, end))
    return uses


def _whole_phrases(passage: Passage) -> Iterator[WordSpan]:
    """Yield the noun phrases, and what is left of them without a last word such as "example"."""
    for first, end in passage.noun_runs:
        yield first, end
        if passage.words[end - 1].key in STOP_WORDS:
            yield first, end - 1


def _is_defined(passage: Passage, first: int, end: int) -> bool:
    """Check whether the term opens an entry ("term: ...") or is in the usual wording of a definition."""
    text, start, stop = passage.text, passage.words[first].start, passage.words[end - 1].end
    if first < passage.title_length:
        return False
    opens_entry = text[start - 1] == "\n" and text.startswith((":", "(", " (", " :"), stop)
    return bool(
        opens_entry or _DEFINED_BY.match(text, stop) or _NAMED_BY.search(text, max(start - 22, 0), start)
    )
