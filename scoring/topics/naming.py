"""Chooses the spelling by which a term is shown."""

import re
from collections import Counter
from collections.abc import Sequence

from lector.scoring.topics.english import is_english_word
from lector.scoring.topics.european import is_listed, lemma
from lector.scoring.topics.normalize import is_japanese, topic_key
from lector.scoring.topics.tokens import Passage
from lector.scoring.topics.word_frequency import RAREST, zipf

Place = tuple[Passage, int, int]
"""Where a term is written: a passage's `words[first:end]`."""

_PREFERENCE = 20
_CAPITALS = re.compile(r"(?<![^\W_])[^\W\d_]{2,}(?![^\W_])")
_USUAL_ACRONYM, _LONGEST_ACRONYM = 4, 8
_COMMON = 4.6


def usual_spelling(places: Sequence[Place], forms: Sequence[str]) -> str:
    """Choose the commonest of the `forms`, in the singular and in lower case if it is ever so written."""
    if len(forms) == 1 and not forms[0].isupper():
        return forms[0]
    place_of = dict(zip(forms, places, strict=True))
    if any(map(str.isupper, place_of)):
        pairs = zip(forms, places, strict=True)
        acronyms = {form for form, place in pairs if " " not in form and not _is_in_capitals(place)}
        usual = {f: _without_capitals(f, at[0].language) for f, at in place_of.items() if f not in acronyms}
        forms = [usual.get(form, form) for form in forms]
        place_of = dict(zip(forms, places, strict=True))
    if len(place_of) == 1:
        return forms[0]
    written = Counter(forms)
    uses: Counter[str] = Counter()
    for form, count in written.items():
        uses[topic_key(form)] += count
    key = next(iter(uses)) if len(uses) == 1 else _usual_key(uses, place_of)
    forms = [form for form in written if topic_key(form) == key]
    common = [form for form in forms if written[form] * 10 >= uses[key]] or forms
    capitals = [
        form for form in common if _is_acronym(form, place_of[form]) and written[form] * 3 > uses[key]
    ]
    german = places[0][0].language == "de"
    return min(capitals or common, key=lambda form: (*_oddities(form, german), -written[form], form))


def _usual_key(uses: Counter[str], place_of: dict[str, Place]) -> str:
    """Prefer the term in full, in the slides' language and uninflected, unless another is far commoner."""

    def fitness(form: str) -> tuple[bool, int, int]:
        passage, first, end = place_of[form]
        inflected = sum(bool(word.lemma) for word in passage.words[first:end])
        plain = not inflected and (is_japanese(form) or passage.language != "ja")
        return is_japanese(form), -inflected, len(topic_key(form)) if plain else uses[topic_key(form)]

    japanese = any(passage.language == "ja" for passage, _, _ in place_of.values())
    if japanese and not any(map(is_japanese, place_of)):
        return max(uses, key=lambda key: (uses[key], key))
    proper = topic_key(max(place_of, key=fitness))
    return max(uses, key=lambda key: (uses[key] * (_PREFERENCE if key == proper else 1), key))


def _oddities(form: str, german: bool) -> tuple[bool, bool, int]:
    case = form.islower() or form.isupper() if german else sum(map(str.isupper, form))
    return not form[0].isalnum(), form.endswith("s") and not german, case


def _is_acronym(form: str, place: Place) -> bool:
    """Check for capitals that are not just the emphasis of a long, ordinary word."""
    return form.isupper() and (
        len(form) <= _USUAL_ACRONYM or _without_capitals(form, place[0].language) == form
    )


def _is_in_capitals(place: Place) -> bool:
    """Check whether the whole line is in capitals, so that they tell nothing about one word."""
    passage, first, _ = place
    text, start = passage.text, passage.words[first].start
    line = text[text.rfind("\n", 0, start) + 1 :].partition("\n")[0]
    return line.isupper() and not is_japanese(line)


def _without_capitals(form: str, language: str) -> str:
    """Put the ordinary words of a phrase in capitals into their usual case. Acronyms stay."""
    return _CAPITALS.sub(lambda word: _usual_case(word[0], language), form) if form.isupper() else form


def _usual_case(word: str, language: str) -> str:
    lower, frequency = word.lower(), zipf(word, language)
    if topic_key(lower) != topic_key(word) or re.fullmatch("[IVX]+", word):
        return word
    long = len(word) > (_LONGEST_ACRONYM if frequency == RAREST else _USUAL_ACRONYM)
    if language in ("en", "ja"):
        return lower if is_english_word(lower) or (long and not is_english_word(word)) else word
    if not long and frequency < _COMMON:
        return word
    noun = language == "de" and not is_listed(lower, language) and lemma(word.title(), language).istitle()
    return word.title() if noun else lower
