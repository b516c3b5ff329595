"""The stop words: words that structure any lecture or book, whatever its subject."""

from lector.scoring.topics.normalize import topic_key


def _keys(words: str) -> frozenset[str]:
    return frozenset(map(topic_key, words.split()))


AGENDA = _keys("agenda outline contents table-of-contents topics roadmap 目次 アジェンダ アウトライン")
"""Titles of slides that list a deck's sections."""

STOP_WORDS = AGENDA | _keys(
    """introduction overview summary conclusion recap review example exercise homework assignment quiz
    question answer reference bibliography appendix acknowledgement announcement objective motivation
    definition proof remark note idea detail basics advantage disadvantage pros cons limitation issue
    slide lecture chapter section page figure fig table part today thanks demo takeaway reading
    wrapup concept technique terminology background discussion preliminaries
    はじめに おわりに まとめ 概要 復習 例 例題 具体例 演習 課題 宿題 練習 質問 解答 参考 参考文献 付録 補足
    余談 目標 目的 定義 証明 注意 基礎 基本 詳細 種類 方法 使い方 仕組み 利点 欠点 メリット デメリット 問題点
    講義 授業 スライド 図 章 節 今回 前回 次回 本日 今日 本講義 はじめ 用語 応用編 基礎編"""
)
"""None of these is a topic on its own, unless the teacher pins it."""
