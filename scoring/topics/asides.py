"""Finds the parts of a line that name no topic: credits, cited people and program code."""

import re

_CREDIT = re.compile(
    r"(?i:\b(?:cc )?(?:photo(?:graph)?|image|picture|illustration|figure|slide)s? "
    r"(?:credits?|courtesy|attribution|source)\b"
    r"|^\W*(?:cc )?(?:photo|image|picture|illustration|figure|slide)s? (?:by|from|adapted)\b"
    r"|^\W*(?:sources?|credits?|quellen?|fuentes?|foto|bild|出典|出所|引用元?) ?:"
    r"|\b(?:adapted|reprinted|retrieved) from\b|\blicensed under\b|\ball rights reserved"
    r"|©|\bcopyright (?:\(c\) )?\d).*"
)
_NAME = r"[A-ZÀ-Þ][a-zß-ÿ]+(?:-[A-ZÀ-Þ][a-zß-ÿ]+)?"
_NAMES = rf"{_NAME}(?:(?:, |,? (?:and|&|und|y|et) ){_NAME}){{0,5}}"
_YEAR = r"(?:1[6-9]|20)\d\d[a-z]?"
_PEOPLE = re.compile(
    rf"\b{_NAMES},? et\.? al\b"
    rf"|(?<=[(\[;]) ?{_NAMES},? {_YEAR}(?=[)\];,:])"
    rf"|(?:^|(?<=\W )|(?<=\bby )|(?<=\bin )|(?<=ee )|(?<=\bto )){_NAMES} \({_YEAR}[,:)]"
    rf"|(?<![\w.])(?<![a-z] )(?:[A-Z]\. ?){{1,3}}{_NAME}(?=,| and | &|$)"
    rf"|\b{_NAME}, (?:[A-Z]\. ?){{1,3}}(?=[,(&]|$)"
    rf"|\b(?:Prof|Dr|Mr|Mrs|Ms|Professor|(?:Instructor|Lecturer|Presenter):)\.?(?: (?:Dr\.|[A-Z]\.|{_NAME}))+"
    r"|[一-鿿]{1,4} ?(?:先生|准?教授(?![法学])|さん|氏(?![名族]))"
)
_PROGRAM = re.compile(
    r"^(?:import [\w.]+(?: as \w+)?$|from \S+ import |(?:const|let|var) \w+ ?=|def \w+\(|#include\b).*"
)
_LONGEST = 600


def asides(line: str, *, title: bool) -> list[range]:
    """Return the characters of each aside. A title may well be about a person."""
    patterns = (_CREDIT,) if title else (_CREDIT, _PEOPLE, _PROGRAM)
    return [range(*found.span()) for pattern in patterns for found in pattern.finditer(line[:_LONGEST])]
