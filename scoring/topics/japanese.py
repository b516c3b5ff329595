"""Splits and tags Japanese with nagisa, and fixes the terms that it splits badly."""

import re

from lector.scoring.topics.tokens import PosTag
from lector.scoring.topics.word_frequency import RAREST, zipf

_TAGS = {"名詞": PosTag.NOUN, "接頭辞": PosTag.MODIFIER, "形状詞": PosTag.MODIFIER, "接尾辞": PosTag.SUFFIX}
_KANJI = re.compile("[々一-鿿]+")
_KATAKANA = re.compile("[ァ-ヺ][ァ-ヺー]+")
_HIRAGANA = re.compile("[ぁ-ゖー]+")
_OPENING_KANA = re.compile("[ぁ-ゖ]{2,6}?(?=$|(?:の|とは|は|が|を|と)?(?![ぁ-ゖ]))")
_RARE = 3.8
_INFLECTED = ("動詞", "形容詞")
# Formal nouns and suffixes: grammar that the tagger calls nouns.
_GRAMMAR = frozenset(
    """こと もの ため とき ところ よう わけ はず ほう うち まま とおり すべて ごと たち さん など ら
    場合 以下 以上 以外 以降 全て 自体 同士 毎 等 各 際 後 時 中 内 何 お ご つ たくさん あと
    ひと かた ほか それぞれ ゼロ 徐々 一つ 色々 様々""".split()  # noqa: SIM905
)


def tag_japanese(run: str) -> list[tuple[str, PosTag]]:
    """Split an unbroken run of kana and kanji into tagged words, which join to the run again."""
    import nagisa  # Slow to import, and not needed for an English course or a warm cache.

    tagged = nagisa.tagging(run)
    words = tagged.words
    opening = _OPENING_KANA.match(run)
    if opening and len(words[0]) < len(opening[0]) and RAREST < zipf(opening[0], "ja") < _RARE:
        # With no sentence around it, a noun in hiragana is cut into particles: ば/ね.
        rest = run[opening.end() :]
        return [(opening[0], PosTag.NOUN), *(tag_japanese(rest) if rest else ())]
    following = [*words[1:], ""]
    return [
        (w, _tag(w, part, after)) for w, part, after in zip(words, tagged.postags, following, strict=True)
    ]


def _tag(word: str, part: str, after: str) -> PosTag:
    if word == "の":
        return PosTag.LINK
    if _KATAKANA.fullmatch(word) and word not in _GRAMMAR:
        return PosTag.NOUN
    in_compound = _KANJI.match(after) is not None
    if word in _GRAMMAR and not (in_compound and word in ("等", "後", "時", "中", "内")):
        return PosTag.OTHER
    if word == "的":
        return PosTag.MODIFIER
    if _HIRAGANA.fullmatch(word) and len(word) == 1 and word != "さ":
        return PosTag.OTHER
    # Particles and verb endings are kana. A kanji so tagged is a piece of a term: 運動/方/程/式.
    if _KANJI.fullmatch(word) and part not in _TAGS and part not in ("代名詞", "副詞"):
        return PosTag.NOUN if in_compound or part not in _INFLECTED else PosTag.OTHER
    return _TAGS.get(part, PosTag.OTHER)
