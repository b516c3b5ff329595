"""Computes the matrix of a course's decks, by the chosen method."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from lector.scoring.matrix import Matrix
from lector.scoring.progress import Progress, silent
from lector.scoring.slides import Deck
from lector.scoring.topic_choices import TopicChoices
from lector.scoring.topics.cache import Cache, NoCache
from lector.scoring.topics.candidates import keys_of, noun_phrases, nouns_and_pairs
from lector.scoring.topics.corpus import Corpus, TopicMethod
from lector.scoring.topics.encoding import Encoder, NoEncoder
from lector.scoring.topics.methods import attentionrank, baselines, lector_2023
from lector.scoring.topics.methods.lector.scores import score_terms
from lector.scoring.topics.methods.lector.terms import find_terms
from lector.scoring.topics.options import MethodName, ModelOptions
from lector.scoring.topics.signs import resolve_signs
from lector.scoring.topics.tagging import tag_decks
from lector.scoring.topics.vocabulary import build_vocabulary
from lector.scoring.topics.weights import to_matrix
from lector.scoring.units.pipeline import find_units

METHODS: dict[MethodName, TopicMethod] = {
    "lector": TopicMethod(find_terms, score_terms),
    "paper": TopicMethod(keys_of(nouns_and_pairs), lector_2023.score),
    "attentionrank": TopicMethod(keys_of(nouns_and_pairs), attentionrank.score),
    "titles": TopicMethod(keys_of(noun_phrases), baselines.titles),
    "tfidf": TopicMethod(keys_of(nouns_and_pairs), baselines.tfidf),
    "binary": TopicMethod(keys_of(nouns_and_pairs), baselines.binary),
}


def compute_matrix(
    decks: Sequence[Deck],
    options: ModelOptions = ModelOptions(),
    encoder: Encoder = NoEncoder(),
    *,
    choices: TopicChoices = TopicChoices(),
    language: str | None = None,
    fixed: Sequence[Sequence[str]] | None = None,
    cache: Cache = NoCache(),
    progress: Progress = silent,
) -> Matrix:
    """Find the course's topics and each slide's weights. `fixed` lists the only topics, by their spellings.

    `binary`, `tfidf` and `titles` need no encoder; the other methods raise UsageError without one.
    """
    corpus = read_corpus(
        decks, options, choices=choices, language=language, fixed=fixed, cache=cache, progress=progress
    )
    matrix, vectors = Matrix((), tuple(((),) * len(deck.slides) for deck in decks)), None
    if corpus.terms:
        scores = METHODS[options.method].score(corpus, options, encoder)
        matrix, vectors = to_matrix(corpus, scores, options.topics_per_slide), scores.vectors
    return replace(matrix, units=find_units(decks, matrix, vectors, choices))


def read_corpus(
    decks: Sequence[Deck],
    options: ModelOptions,
    *,
    choices: TopicChoices = TopicChoices(),
    language: str | None = None,
    fixed: Sequence[Sequence[str]] | None = None,
    cache: Cache = NoCache(),
    progress: Progress = silent,
) -> Corpus:
    """Tag the course's words, and find the terms that the method will choose among."""
    passages = resolve_signs(tag_decks(decks, language, cache, progress))
    groups = METHODS[options.method].find(passages) if fixed is None else ()
    terms, occurrences = build_vocabulary(passages, groups, choices, fixed)
    pages = [range(*pair) for pair in pairwise(accumulate((len(deck.slides) for deck in decks), initial=0))]
    sections, headings = [deck.sections for deck in decks], [deck.headings for deck in decks]
    return Corpus(passages, pages, terms, occurrences, language, sections, headings)
