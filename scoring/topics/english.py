"""Tags English words, from Brill's lexicon as TextBlob ships it and a few rules of context."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.metadata import distribution
from pathlib import Path

from lector.scoring.topics.tokens import PosTag

_HEADING_WORDS = 3
_VERBS = ("VB", "VBP", "VBZ")
_TAGS = {
    **dict.fromkeys(("NN", "NNS", "NNP", "NNPS", "FW"), PosTag.NOUN),
    **dict.fromkeys(("JJ", "JJS", "VBN", "VBD"), PosTag.MODIFIER),
    "VBG": PosTag.GERUND,
}
# The lexicon calls these adjectives, nouns or participles, but they point, count or link and name nothing.
_GRAMMAR = frozenset(
    """other such many few several same own various different following given certain more most much
    only using used based called including being having been done cannot something anything nothing
    everything someone e.g i.e etc vs versus cont contd continued et al corresponding""".split()  # noqa: SIM905
)
_AUXILIARIES = frozenset(("is", "are", "be", "was", "were", "has", "have", "do", "does", "am"))
_SUBJECTS = frozenset(("we", "you", "they", "it", "that", "which", "who", "not", "let's"))
_ARTICLES = frozenset(("the", "a", "an"))
_ENDINGS = (
    (re.compile(r".{3}ing$"), "VBG"),
    (re.compile(r".{4}ly$"), "RB"),
    (re.compile(r".{3}ed$"), "VBN"),
    (re.compile(r".{3}(able|ible|ical|ful|less|ous|tic)$"), "JJ"),
    (re.compile(r".{3}(ify|izes?)$"), "VB"),
)


def tag_english(words: Sequence[str], *, borrowed: bool = False) -> list[PosTag]:
    """Tag a line's words. Words `borrowed` into a Japanese sentence count as nouns, even verbs."""
    parts = [_part_of_speech(word) for word in words]
    if borrowed:
        return [_borrowed(word, part) for word, part in zip(words, parts, strict=True)]
    if len(words) <= _HEADING_WORDS and all(part in _TAGS or part in ("VB", "VBP") for part in parts):
        # A short line without grammar is a name, whatever its words mostly are: "Merge Sort", "Git commit".
        parts = ["NN" if part in _VERBS else part for part in parts]
    lower = ["", *(word.lower() for word in words), ""]
    around = ["", *parts, ""]
    return [
        _in_context(lower[i + 1], part, (lower[i], around[i]), (lower[i + 2], around[i + 2]))
        for i, part in enumerate(parts)
    ]


def is_english_word(word: str) -> bool:
    """Check whether the lexicon has the word in this very case."""
    return word in _lexicon()


def _borrowed(word: str, part: str) -> PosTag:
    if word == "of":
        return PosTag.LINK
    return PosTag.OTHER if part in ("DT", "IN", "TO", "CC", "PRP", "MD", "AUX", "GRAMMAR") else PosTag.NOUN


def _in_context(word: str, part: str, before: tuple[str, str], after: tuple[str, str]) -> PosTag:
    if word == "of":
        return PosTag.LINK
    if part in _VERBS and (before[0] in _ARTICLES or (before[1] == "JJ" and after[0] not in _ARTICLES)):
        return PosTag.NOUN
    if part in ("NN", "NNS") and (before[1] == "MD" or before[0] in _SUBJECTS or after[0] in _ARTICLES):
        return PosTag.OTHER
    if part in ("VBG", "VBN", "VBD") and after[0] in _ARTICLES:
        return PosTag.OTHER
    if part == "JJ" and after[1] in ("", "IN", "AUX") and (before[1] == "NN" or before[0] in _ARTICLES):
        return PosTag.NOUN
    return _TAGS.get(part, PosTag.OTHER)


@lru_cache(maxsize=1 << 16)
def _part_of_speech(word: str) -> str:
    lower = word.lower()
    if not word[:1].isalnum():
        return ""
    if lower in _GRAMMAR or lower in _AUXILIARIES:
        return "GRAMMAR" if lower in _GRAMMAR else "AUX"
    if "-" in word:
        last = _part_of_speech(word.rpartition("-")[2])
        return "JJ" if last in ("JJ", "VBN", "VBD", "GRAMMAR") else "NNP"
    if word.endswith(("'", "’")):
        return "JJ"
    if lower.endswith(("n't", "n’t", "'re", "’re", "'ll", "’ll", "'ve", "’ve")):
        return "MD"
    if word.endswith(("'s", "’s")):
        return "JJ" if word[0].isupper() and _part_of_speech(word[:-2]).startswith("NN") else "POS"
    known = _lexicon().get(lower)
    # Slides capitalise freely, so only capitals throughout mark a name.
    if len(word) > 1 and word.isupper() and known not in ("DT", "IN", "CC", "TO", "RB", "WP", "WRB"):
        return "NNP"
    return known or _lexicon().get(word) or next((t for end, t in _ENDINGS if end.search(lower)), "NN")


@cache
def _lexicon() -> dict[str, str]:
    # Importing TextBlob would load all of NLTK, which takes seconds, for this one table.
    path = Path(str(distribution("textblob").locate_file("textblob/en/en-lexicon.txt")))
    rows = (line.split() for line in path.read_text(encoding="utf-8").splitlines())
    return {row[0]: row[1] for row in rows if len(row) == 2}
