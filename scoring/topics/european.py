"""Tags German, Spanish and French words, from the lists of stopwords-iso and the lemmas of simplemma.

Any other language is only cut at its function words, if it has a list of them.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

import stopwordsiso

from lector.scoring.topics.tokens import PosTag
from lector.scoring.topics.word_frequency import zipf

INFLECTED = ("de", "es", "fr")
"""The languages whose terms are joined by their dictionary forms."""

_ARTICLES = {
    "de": re.compile("d(er|ie|as|es|em|en)|eine?[mnrs]?|[iaz]u?m|zur|vom|beim"),
    "es": re.compile("el|l[ao]s?|un[ao]?s?|del?|al"),
    "fr": re.compile("l(a|es?|['’])|une?|d(u|es?|['’])|aux?"),
}
_OF = re.compile("de|d['’]")
_OF_THE = re.compile("del|du|des")
_INFINITIVE = re.compile("(.+)([aeií]r|re)")
_CONJUGATED = {"es": ("amos", "emos", "imos"), "fr": ("ons", "eons", "issons", "sons", "vons", "iez")}
_PARTICIPLE = re.compile(".+([aií]d[ao]s?|ée?s?)")
_ADVERB = re.compile(".{4,}mente")
_DECLINED = re.compile(".{3,}e[mnrs]?")
_FUNCTION_WORD = 5.9
"""The Zipf value from which a listed word is never a noun. The lists also hold nouns, such as "force"."""
_WORDS = (PosTag.NOUN, PosTag.SUFFIX)


def tag_european(words: Sequence[str], language: str) -> list[PosTag]:
    """Tag a line's words."""
    if language not in INFLECTED:
        return [PosTag.OTHER if is_listed(word.lower(), language) else PosTag.NOUN for word in words]
    tags: list[PosTag] = []
    for before, word in zip(["", *words], words, strict=False):
        if not word[0].isalnum():
            tags.append(PosTag.SYMBOL)
        elif language == "de":
            tags.append(_german(word, before))
        else:
            tags.append(_romance(word, before.lower(), tags[-1] if tags else PosTag.BREAK, language))
    return tags


@lru_cache(maxsize=1 << 16)
def lemma(word: str, language: str) -> str:
    """Return the word's dictionary form, or the word if it has none."""
    import simplemma  # Its dictionaries take a second to load.

    return simplemma.lemmatize(word, language)


def _german(word: str, before: str) -> PosTag:
    """Nouns have a capital, which says nothing at the start of a sentence. Adjectives have an ending."""
    lower, inside = word.lower(), before[:1].isalpha() or before == ","
    listed = lower in _listed("de")
    if listed and (word.islower() or zipf(word, "de") >= _FUNCTION_WORD):
        return PosTag.OTHER
    if word.isupper() and len(word) > 1 and not listed:
        return PosTag.NOUN
    if not word.islower() and (lemma(word, "de")[0].isupper() or not word.istitle()):
        return PosTag.NOUN
    base = lemma(lower, "de").lower()
    if not listed and _DECLINED.fullmatch(lower) and base != lower and _is_adjective(lower, base):
        return PosTag.MODIFIER
    return PosTag.NOUN if inside and word[0].isupper() else PosTag.OTHER


def _is_adjective(word: str, base: str) -> bool:
    """Check that a declined word comes from an adjective or a participle, and not from an infinitive."""
    return not base.endswith(("en", "ln", "rn")) or re.search(r"^ge.*(t|en)e|nde|ierte", word) is not None


def _romance(word: str, before: str, last: PosTag, language: str) -> PosTag:
    """A term is a noun, its adjectives, and a complement without an article: "síntesis de proteínas"."""
    lower = word.lower()
    if last in _WORDS and (_OF.fullmatch(lower) or _OF_THE.fullmatch(lower)):
        return PosTag.INFIX if _OF.fullmatch(lower) else PosTag.LINK
    if lower.endswith(("'", "’")) or _is_inverted(lower, language):
        return PosTag.OTHER
    if len(word) > 1 and word.isupper() and lower not in _listed(language):
        return PosTag.NOUN
    base = lemma(lower, language)
    opens = last in (PosTag.BREAK, PosTag.SYMBOL) or _ARTICLES[language].fullmatch(before) is not None
    verb = _is_infinitive(base, language) and not _has_plural(lower, language)
    if lower in _listed(language):
        noun = zipf(lower, language) < _FUNCTION_WORD and not verb and _has_plural(lower, language)
        if not (noun and (opens or last in _WORDS)):
            return PosTag.OTHER
    elif _ADVERB.fullmatch(lower) and not _has_plural(lower, language):
        return PosTag.OTHER
    elif verb and not (last in _WORDS and _PARTICIPLE.fullmatch(lower)):
        named = opens and base != lower and not _OF.fullmatch(before)
        return PosTag.NOUN if named else PosTag.OTHER
    return PosTag.SUFFIX if last in _WORDS and word.islower() else PosTag.NOUN


def _is_inverted(word: str, language: str) -> bool:
    """Check for a verb with its pronoun, as in "est-ce" and "faut-il"."""
    return "-" in word and zipf(word.rpartition("-")[2], language) > _FUNCTION_WORD


def _is_infinitive(word: str, language: str) -> bool:
    import simplemma

    found = _INFINITIVE.fullmatch(word)
    forms = [found[1] + ending for ending in _CONJUGATED[language]] if found else []
    return any(simplemma.is_known(form, language) and lemma(form, language) == word for form in forms)


def _has_plural(word: str, language: str) -> bool:
    """Check for a plural that is about as common as the word, and is no form of a verb."""
    plural = word + ("es" if language == "es" and word[-1] not in "aeiou" else "s")
    return lemma(plural, language) == word and zipf(plural, language) > zipf(word, language) - 1.5


def is_listed(word: str, language: str) -> bool:
    """Check whether a word in lower case is in the language's list of function words."""
    return word in _listed(language)


@cache
def _listed(language: str) -> frozenset[str]:
    return frozenset(stopwordsiso.stopwords(language))
