"""Recognises the titles that give any lecture its structure, such as "Summary", and tidies titles."""

import re
from functools import lru_cache
from typing import Literal

from lector.scoring.topics.normalize import is_japanese, topic_key

Role = Literal["agenda", "opening", "closing", "references", "appendix", "example"]

_WORDS: dict[Role, str] = {
    "agenda": r"agenda|outline|(?:table of )?contents?|topics|roadmap|plan|today|overview|目次|アジェンダ"
    r"|アウトライン|内容|流れ|inhalt|gliederung|überblick|übersicht|índice|contenidos?|sommaire",
    "opening": r"intro(?:duction)?|motivation|(?:learning )?(?:objectives|outcomes|goals)|recap|review"
    r"|announcements|はじめに|導入|(?:学習|到達)?目標|目的|復習|おさらい|einleitung|einführung|lernziele"
    r"|wiederholung|introducción|objetivos|repaso|objectifs|rappels?",
    "closing": r"summary|conclusions?|concluding remarks|wrap[ -]?up|(?:key )?take[ -]?aways?|thanks"
    r"|thank you|next (?:week|time|lecture)|まとめ|おわりに|結論|次回予告|zusammenfassung|fazit|ausblick"
    r"|resumen|conclusi(?:ón|ones)|résumé",
    "references": r"references|bibliography|literature|further readings?|resources|参考文献|参考資料"
    r"|literatur(?:verzeichnis)?|quellen|bibliografía|referencias|bibliographie|références",
    "appendix": r"appendix|back-?up slides|付録|anhang|apéndice|anexos?|annexes?",
    "example": r"examples?|exercises?|activity|quiz|demo|solution|例|例題|具体例|演習|beispiele?|übung(?:en)?"
    r"|ejemplos?|ejercicios?|exemples?|exercices?",
}
_OF_THE_LECTURE = (
    r"(?:today['’]s|lecture|lesson|chapter|course) |(?:本日|今日|今回|前回|本?講義(?:全体)?|授業)の?"
)
_FOR_THE_LECTURE = r" (?:of|for) (?:today|th(?:is|e) (?:lecture|lesson|chapter|module|week))"
_WHOLE = {
    role: re.compile(rf"(?i)(?:{_OF_THE_LECTURE})*(?:{words})(?:{_FOR_THE_LECTURE})?\W*")
    for role, words in _WORDS.items()
}
_LABELLED = {
    role: re.compile(rf"(?i)(?:{words})(?: ?\w{{1,2}})?(?: ?[:|] ?| [-–—] )(.+)")
    for role, words in _WORDS.items()
}
_SUMMARY = re.compile(
    r"(?i)(?:summary|review|zusammenfassung|resumen|résumé)(?: of| de|:| \|) (.+)"
    r"|(.+?)(?:の?まとめ|:? summary)"
)
_NUMBERING = re.compile(
    r"^(?:\d{1,2}(?:\.\d{1,2})*[.:)]?|[IVX]{1,4}[.:)]) +(?=\D)"
    r"|(?:\s*\(?\d+ ?/ ?\d+\)?|\s*\(\d+\)| [IVX]{1,4}"
    r"|[,;]? *\(?(?i:\bcont(?:inued|['’]d|d?\.)|続き|つづき)\)?|その\d)$"
)
# What presentation programs call a section that its author has not named.
_UNNAMED = frozenset(
    map(
        topic_key,
        """default section|untitled section|summary section|title slide|title|section|既定のセクション
        |タイトルなしのセクション|standardabschnitt|abschnitt ohne titel|section par défaut|section sans titre
        |sección predeterminada|sección sin título|sezione predefinita|sezione senza titolo|seção padrão
        |seção sem título|standaardsectie|naamloze sectie|默认节|无标题节|預設章節|未命名的章節|기본 구역
        |제목 없는 구역|раздел по умолчанию|раздел без заголовка""".split("|"),  # noqa: SIM905
    )
)
_LONGEST = 200


@lru_cache(maxsize=1 << 14)
def role_of(title: str) -> Role | None:
    """Return the role of a title that names no subject, such as "Summary"."""
    tidied = tidy(title)
    return next((role for role, pattern in _WHOLE.items() if pattern.fullmatch(tidied)), None)


@lru_cache(maxsize=1 << 14)
def label_of(title: str) -> tuple[Role | None, str]:
    """Divide a title such as "Example: Sudoku" into its role and its subject."""
    tidied = tidy(title)
    for role, pattern in _LABELLED.items():
        if found := pattern.fullmatch(tidied):
            return role, found[1]
    whole = role_of(title)
    return whole, "" if whole else tidied


def summarised(title: str) -> str:
    """Return the subject of a title such as "Summary of sorting", or else nothing."""
    found = None if role_of(title) else _SUMMARY.fullmatch(tidy(title))
    return re.sub("^「([^「]*)」$", r"\1", found[1] or found[2]) if found else ""


def is_unnamed(section: str) -> bool:
    key = topic_key(section).rstrip("0123456789")
    return not key or key in _UNNAMED


def tidy(title: str) -> str:
    """Return a title on one line, without its number and without marks such as "(2/3)" and "continued"."""
    line = " ".join(title[:_LONGEST].split())
    return _NUMBERING.sub("", line).strip(" :") or line


def is_heading(title: str) -> bool:
    """Check that a title is short, and neither a sentence nor a formula."""
    short = len(title) <= 24 if is_japanese(title) else len(title) <= 70 and len(title.split()) <= 10
    return (
        short and sum(map(str.isalpha, title)) > len(title) / 2 and not re.search(r"[.。,、…]$|[…=]", title)
    )
