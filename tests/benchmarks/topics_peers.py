"""KeyBERT (Grootendorst 2020) and YAKE (Campos et al. 2020) as matrices, for comparison only."""

from collections import Counter

import yake
from keybert import KeyBERT
from sentence_transformers import SentenceTransformer
from sklearn.feature_extraction.text import CountVectorizer

from lector.adapters.encoder.download import locate
from lector.scoring.matrix import Matrix, Topic
from lector.scoring.topics.cache import NoCache
from lector.scoring.topics.candidates import nouns_and_pairs
from lector.scoring.topics.tagging import tag_decks

KEYWORDS = {"keyphrase_ngram_range": (1, 2), "stop_words": "english", "top_n": 5}


def load_keybert(name):
    """Load KeyBERT with the same encoder, from the same files; a bare encoder gets mean pooling."""
    return KeyBERT(SentenceTransformer(str(locate(name).folder), device="cpu"))


def keybert_matrix(decks, language, model):
    """Score words and pairs of words; in Japanese, which has no spaces, nouns and pairs of nouns."""
    passages, options = _passages(decks), KEYWORDS
    if language == "ja":
        candidates = {p.text: [p.phrase(*span) for span in nouns_and_pairs(p)] for p in passages}
        options = {"vectorizer": CountVectorizer(analyzer=candidates.__getitem__), "top_n": 5}
    rows = model.extract_keywords([passage.text for passage in passages], **options)
    totals = Counter()
    for row in rows:
        totals.update(dict(row))
    return _matrix(decks, [phrase for phrase, _ in totals.most_common()], rows)


def yake_matrix(decks, language):
    """The course's keywords come from all its text at once. Japanese is split into words first."""
    passages = _passages(decks)
    texts = [
        " ".join(p.text[word.start : word.end] or "." for word in p.words)
        if language == "ja"
        else p.text.replace("\n", ".\n")
        for p in passages
    ]
    course = yake.KeywordExtractor(lan=language, n=3, top=100).extract_keywords("\n".join(texts))
    slide = yake.KeywordExtractor(lan=language, n=3, top=5)
    return _matrix(decks, [phrase for phrase, _ in course], [slide.extract_keywords(text) for text in texts])


def _passages(decks):
    return tag_decks(decks, None, NoCache())


def _matrix(decks, ranked, rows):
    phrases = list(dict.fromkeys([*ranked, *(phrase for row in rows for phrase, _ in row)]))
    number = {phrase: index for index, phrase in enumerate(phrases)}
    weights = iter([tuple((number[phrase], 1 / len(row)) for phrase, _ in row) for row in rows])
    return Matrix(
        tuple(Topic(phrase, phrase, 0, "und") for phrase in phrases),
        tuple(tuple(next(weights) for _ in deck.slides) for deck in decks),
    )
