"""Splits and tags Japanese with nagisa, and mends the terms that it splits badly."""

import re

from lector.scoring.topics.tokens import Tag

_TAGS = {"名詞": Tag.NOUN, "接頭辞": Tag.MODIFIER, "形状詞": Tag.MODIFIER, "接尾辞": Tag.SUFFIX}
_KANJI = re.compile("[々一-鿿]+")
_KATAKANA = re.compile("[ァ-ヺ][ァ-ヺー]+")
_HIRAGANA = re.compile("[ぁ-ゖー]+")
_INFLECTED = ("動詞", "形容詞")
# Formal nouns and suffixes: grammar that the tagger calls nouns.
_GRAMMAR = frozenset(
    """こと もの ため とき ところ よう わけ はず ほう うち まま とおり すべて ごと たち さん など ら
    場合 以下 以上 以外 以降 全て 自体 同士 毎 等 各 際 後 時 中 内 何 お ご つ たくさん あと""".split()  # noqa: SIM905
)


def tag_japanese(run: str) -> list[tuple[str, Tag]]:
    """The words of an unbroken run of kana and kanji. Joined, they are the run."""
    import nagisa  # Slow to import, and not needed for an English course or a warm cache.

    tagged = nagisa.tagging(run)
    words = tagged.words
    following = [*words[1:], ""]
    return [
        (w, _tag(w, part, after)) for w, part, after in zip(words, tagged.postags, following, strict=True)
    ]


def _tag(word: str, part: str, after: str) -> Tag:
    if word == "の":
        return Tag.LINK
    if _KATAKANA.fullmatch(word):
        return Tag.NOUN
    in_compound = _KANJI.match(after) is not None
    if word in _GRAMMAR and not (in_compound and word in ("等", "後", "時", "中", "内")):
        return Tag.OTHER
    if word == "的":
        return Tag.MODIFIER
    if _HIRAGANA.fullmatch(word) and len(word) == 1 and word != "さ":
        return Tag.OTHER
    # Particles and verb endings are kana. A kanji so tagged is a piece of a term: 運動/方/程/式.
    if _KANJI.fullmatch(word) and part not in _TAGS and part not in ("代名詞", "副詞"):
        return Tag.NOUN if in_compound or part not in _INFLECTED else Tag.OTHER
    return _TAGS.get(part, Tag.OTHER)
