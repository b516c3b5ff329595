"""The stop words: words that structure any lecture or book, whatever its subject."""

from lector.scoring.topics.normalize import topic_key


def _keys(words: str) -> frozenset[str]:
    return frozenset(map(topic_key, words.split()))


AGENDA = _keys(
    """agenda outline contents table-of-contents topics roadmap lesson-topics today's-topics plan today
    objectives learning-objectives learning-outcomes learning-goals
    目次 アジェンダ アウトライン 本日の内容 今日の内容 学習目標 到達目標
    inhalt gliederung überblick übersicht lernziele índice contenido objetivos sommaire objectifs"""
)
"""Titles of slides that list a deck's sections."""

HOUSEKEEPING = _keys(
    """references bibliography literature further-reading readings recommended-reading suggested-reading
    required-reading resources additional-resources sources credits acknowledgements acknowledgments
    announcements logistics administrivia housekeeping office-hours contact thanks thank-you questions
    any-questions next-week next-time next-lecture next-class
    参考文献 参考資料 参考書 謝辞 連絡事項 お知らせ 次回予告 次回の予定 今後の予定 自己紹介 成績評価
    literatur literaturverzeichnis quellen autor kontakt lizenz nächste-woche organisatorisches fragen
    bibliografía referencias gracias preguntas próxima-semana bibliographie références merci"""
)
"""Titles of slides that are about the course, and not about its subject."""

EXAMPLE = _keys(
    """example exercise activity quiz homework demo 例 例題 具体例 演習 練習 課題 宿題
    beispiel beispiele übung aufgabe ejemplo ejercicio exemple exercice"""
)
"""Labels in the titles of slides that apply a topic to a case."""

STOP_WORDS = (AGENDA - _keys("plan")) | (HOUSEKEEPING - _keys("resources sources credits contact logistics"))
STOP_WORDS |= _keys(
    """introduction intro overview summary conclusion recap review example exercise homework assignment quiz
    question answer reference appendix motivation definition proof remark note idea detail basics advantage
    disadvantage pros cons limitation issue slide lecture lesson chapter section page figure fig table part
    demo takeaway reading wrapup concept technique terminology background discussion preliminaries week
    last-week last-time last-lecture step consideration tutorial textbook preview syllabus
    はじめに おわりに まとめ 概要 復習 例 例題 具体例 演習 課題 宿題 練習 質問 解答 参考 付録 補足
    余談 目標 目的 定義 証明 注意 基礎 基本 詳細 種類 方法 使い方 仕組み 利点 欠点 メリット デメリット 問題点
    講義 授業 スライド 図 表 章 節 今回 前回 次回 本日 今日 本講義 はじめ 用語 応用編 基礎編 来週
    先週 次週 今週 ガイダンス シラバス 準備 特徴 一覧 内容
    einführung einleitung zusammenfassung fazit ausblick wiederholung beispiel beispiele übung übungen aufgabe
    aufgaben frage hinweis hinweise kapitel abschnitt abbildung tabelle folie folien vorlesung woche teil
    grundlagen grundbegriffe achtung
    introducción resumen conclusión conclusiones repaso ejemplo ejercicio definición capítulo tema figura
    tabla lección semana résumé rappel exemple exercice chapitre tableau cours semaine partie"""
)
"""None of these is a topic on its own, unless the teacher pins it."""
