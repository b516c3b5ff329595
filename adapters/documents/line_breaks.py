"""Judges from the wording whether a line's end is only a wrap."""

import re

from lector.adapters.documents.normalize import JAPANESE

_FINISHED = re.compile(r"[.!?:。．！？：][\"'”’)）」]*\s*$")
_OPEN_END = re.compile(
    r"(?:\b(?:an?|the|of|to|and|or|for|with|in|on|by|from|that|is|are|as|at|than)|[,、，(（「をがに]|(?<!も)の)\s*$"
)
# No Japanese line starts with a particle, a small kana, a long vowel or a closing mark.
_OPEN_START = re.compile(r"[をんっゃゅょるァィゥェォッャュョンー、。，）」]|[がにのはでとも][^ぁ-ん]")
_COMMON = 3.0  # On the Zipf scale: once in a million words.


def is_finished(line: str) -> bool:
    return bool(_FINISHED.search(line))


def is_unfinished(line: str, following: str) -> bool:
    """Return whether the two lines cannot stand apart."""
    return bool(_OPEN_END.search(line) or (_OPEN_START.match(following) and not is_finished(line)))


def splits_word(line: str, following: str) -> bool:
    """Return whether the end of a Japanese line and the start of the next make a word: `施`, `行`."""
    ends = re.search(f"[{JAPANESE}]{{1,6}}$", line.rstrip()), re.match(f"[{JAPANESE}]{{1,6}}", following)
    if not (ends[0] and ends[1]):
        return False
    from wordfreq import get_frequency_dict

    words, before, after = get_frequency_dict("ja", "small"), ends[0][0], ends[1][0]
    return any(
        before[at:] + after[: to + 1] in words for at in range(len(before)) for to in range(len(after))
    )


def join_hyphenated(before: str, after: str) -> str:
    """Join across a line-end hyphen, kept only in a compound: `algorithm`, but `depth-first`."""
    from wordfreq import zipf_frequency  # Slow to load, and many decks have no such hyphen.

    head, tail = re.split(r"\W", before)[-1], re.split(r"\W", after)[0]
    are_words = all(zipf_frequency(part, "en") >= _COMMON for part in (head, tail))
    compound = not tail[:1].islower() or (are_words and zipf_frequency(head + tail, "en") < 1.8)
    return f"{before}-{after}" if compound else before + after
