"""Finds the terms in the names that an author gives to sections, and that the course page gives to decks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lector.scoring.matrix import Topic
from lector.scoring.slides import Section
from lector.scoring.topics.matcher import TopicFinder
from lector.scoring.topics.methods.lector.outline import Outline
from lector.scoring.topics.normalize import topic_key
from lector.scoring.topics.vocabulary import Term
from lector.scoring.units.titles import is_unnamed


@dataclass(frozen=True, slots=True)
class Named:
    """The terms that name the sections around each slide, and those that name a deck on the course page."""

    sections: Sequence[frozenset[int]]
    decks: frozenset[int]


def named_terms(outline: Outline, pages: Sequence[range]) -> Named:
    """`pages` holds each deck's page numbers, counted through the course."""
    corpus = outline.corpus
    spans = [
        (name, slides)
        for sections, deck in zip(corpus.sections, pages, strict=True)
        for name, span in _spans(sections, deck)
        # Exporters write a bookmark for each slide, which only repeats its title.
        if len(slides := {outline.slide_of[page] for page in span}) > 1
    ]
    headings = [name for names in corpus.headings for name in names]
    terms = _terms_by_name([*headings, *(name for name, _ in spans)], corpus.terms)
    sections: list[frozenset[int]] = [frozenset()] * len(corpus.passages)
    for name, slides in spans:
        for slide in slides:
            sections[slide] |= terms[name]
    return Named(sections, frozenset(term for name in headings for term in terms[name]))


def _spans(sections: Sequence[Section], deck: range) -> Iterator[tuple[str, range]]:
    """Yield each section's name and pages. It ends where the next of its level, or a higher one, starts."""
    unfinished: list[Section] = []
    for following in (*sorted(sections, key=lambda one: one.page), Section(len(deck) + 1, "", -1)):
        ended = [one for one in unfinished if one.level >= following.level and one.page < following.page]
        yield from ((one.name, deck[one.page - 1 : following.page - 1]) for one in ended)
        unfinished = [
            one for one in (*unfinished, following) if one not in ended and not is_unnamed(one.name)
        ]


def _terms_by_name(names: Sequence[str], terms: Sequence[Term]) -> dict[str, frozenset[int]]:
    keys = " ".join(map(topic_key, set(names)))
    likely = [
        number
        for number, term in enumerate(terms if names else ())
        if any(topic_key(spelling) in keys for spelling in (term.phrase, *term.spellings))
    ]
    finder = TopicFinder([Topic(terms[term].phrase, "", 0, "", terms[term].spellings) for term in likely])
    return {name: frozenset(likely[mention.topic] for mention in finder.find(name)) for name in set(names)}
