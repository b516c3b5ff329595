"""Builds a course's list of terms, and finds where each is written."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from msgspec import Struct

from lector.scoring.topic_choices import TopicChoices
from lector.scoring.topics.matcher import KeyIndex
from lector.scoring.topics.naming import Place, usual_spelling
from lector.scoring.topics.normalize import topic_key
from lector.scoring.topics.tokens import Passage

_MARKS = frozenset("/&,:=+()")


@dataclass(frozen=True, slots=True)
class Term:
    """A possible topic. A `given` one comes from the teacher, and is a topic whatever it scores."""

    phrase: str
    spellings: tuple[str, ...]
    given: bool
    pinned: bool
    written: str
    """What the encoder is given: the slides' own words, so that renaming a topic keeps its scores."""


class Occurrence(Struct, frozen=True, gc=False):
    """A place where `terms[term]` is written: a passage's `words[first:end]`."""

    term: int
    first: int
    end: int


def build_vocabulary(
    passages: Sequence[Passage],
    groups: Iterable[Sequence[str]],
    choices: TopicChoices,
    fixed: Sequence[Sequence[str]] | None,
) -> tuple[list[Term], list[list[Occurrence]]]:
    """Make terms from `groups` of synonymous keys, or only the `fixed` ones, and apply the teacher's choices.

    Also return each slide's occurrences in reading order, including terms that are nested in longer ones.
    """
    named = [*choices.merge, *(fixed or ()), *((phrase,) for phrase in choices.pin)]
    named = [kept for group in named if (kept := [phrase.strip() for phrase in group if topic_key(phrase)])]
    given = {topic_key(phrase) for group in (*(fixed or ()), choices.pin) for phrase in group}
    name_keys = [[topic_key(phrase) for phrase in group] for group in named]
    head_of = _heads(name_keys, groups if fixed is None else ())
    hidden = {head_of.get(topic_key(phrase)) for phrase in choices.hide}
    wanted = {head_of[key] for key in given if key}
    pinned = {head_of.get(topic_key(phrase)) for phrase in choices.pin}
    head_of = {k: h for k, h in head_of.items() if h not in hidden and (fixed is None or h in wanted)}

    index = KeyIndex(head_of)
    spans = [list(index.spans(passage.keys)) for passage in passages]
    marked = {topic_key(p) for group in named for p in group if not _MARKS.isdisjoint(p)} & head_of.keys()
    if marked:
        index = KeyIndex(marked)
        spans = [sorted({*own, *_across_marks(p, index)}) for own, p in zip(spans, passages, strict=True)]
    written = _places(passages, spans, head_of)
    names: dict[str, list[str]] = defaultdict(list)
    for phrase in (phrase for group in named for phrase in group if topic_key(phrase) in head_of):
        names[head_of[topic_key(phrase)]].append(phrase)
    heads = sorted({*written, *(wanted - hidden)})
    number = {head: position for position, head in enumerate(heads)}
    terms = [_term(names[head], written[head], head in wanted, head in pinned) for head in heads]
    return terms, [[Occurrence(number[head_of[key]], a, b) for a, b, key in found] for found in spans]


def _heads(named: Iterable[Sequence[str]], found: Iterable[Sequence[str]]) -> dict[str, str]:
    """Map each key to its group's head. Named groups merge on overlap; found groups never merge them."""
    head_of: dict[str, str] = {}
    for group in named:
        met = [head_of[key] for key in group if key in head_of]
        head = met[0] if met else group[0]
        if len(set(met)) > 1:
            head_of = {key: head if old in met else old for key, old in head_of.items()}
        head_of.update(dict.fromkeys(group, head))
    for group in found:
        head = next((head_of[key] for key in group if key in head_of), group[0])
        for key in group:
            head_of.setdefault(key, head)
    return head_of


def _across_marks(passage: Passage, index: KeyIndex) -> Iterator[tuple[int, int, str]]:
    """Find a teacher's terms that contain punctuation, which ends other terms: TCP/IP, R&D, O(n)."""
    places = [n for n, word in enumerate(passage.words) if passage.text[word.start : word.end] not in _MARKS]
    for first, end, key in index.spans([passage.keys[place] for place in places]):
        yield places[first], places[end - 1] + 1, key


def _places(
    passages: Sequence[Passage], spans: Sequence[Sequence[tuple[int, int, str]]], head_of: Mapping[str, str]
) -> dict[str, list[Place]]:
    places: dict[str, list[Place]] = defaultdict(list)
    for passage, found in zip(passages, spans, strict=True):
        for first, end, key in found:
            places[head_of[key]].append((passage, first, end))
    return places


def _term(names: Sequence[str], places: Sequence[Place], given: bool, pinned: bool) -> Term:
    forms = [passage.phrase(first, end) for passage, first, end in places]
    phrase = names[0] if names else usual_spelling(places, forms)
    renamed = names and forms and topic_key(phrase) not in map(topic_key, forms)
    written = usual_spelling(places, forms) if renamed else phrase
    return Term(phrase, tuple(sorted({*names, *forms} - {phrase})), given, pinned, written)
