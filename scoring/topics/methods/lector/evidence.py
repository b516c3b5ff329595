"""Gathers the signals of a course that need no encoder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lector.scoring.topics.corpus import Corpus
from lector.scoring.topics.methods.lector.outline import Outline, read_outline
from lector.scoring.topics.methods.lector.salience import Pairs, salience
from lector.scoring.topics.methods.lector.sections import named_terms
from lector.scoring.topics.methods.lector.term_usage import Use, read_usage
from lector.scoring.topics.methods.lector.termhood import Signals, termhood


@dataclass(frozen=True, slots=True)
class Evidence:
    """`terms` has a value of each signal for each term. `pairs` carry their terms' signals too."""

    outline: Outline
    usage: Sequence[Mapping[int, Use]]
    terms: Signals
    pairs: Pairs


def gather(corpus: Corpus) -> Evidence:
    outline = read_outline(corpus)
    usage, named = read_usage(outline), named_terms(outline, corpus.decks)
    terms, pairs = termhood(outline, usage, named), salience(outline, usage, named.sections)
    signals = pairs.signals | {name: values[pairs.terms] for name, values in terms.items()}
    return Evidence(outline, usage, terms, Pairs(pairs.slides, pairs.terms, signals))
