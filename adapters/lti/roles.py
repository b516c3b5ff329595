"""Tells teachers from students by their LTI roles, which come in a short and a long form."""

from typing import NamedTuple

from lector.adapters.xapi.validation import label

_VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2"
_IN_COURSE = f"{_VOCABULARY}/membership"
# Roles in the course alone: an instructor of the institution may be a student here.
_TEACHERS = {"Instructor", f"{_IN_COURSE}#Instructor", f"{_IN_COURSE}/Instructor#TeachingAssistant"}
_STUDENTS = {"Learner", f"{_IN_COURSE}#Learner"}
_ADMINISTRATOR = f"{_VOCABULARY}/system/person#Administrator"


class Roles(NamedTuple):
    teacher: bool
    student: bool
    administrator: bool


def read_roles(listed: object) -> Roles:
    roles = set(map(label, listed)) if isinstance(listed, list) else set()
    return Roles(bool(roles & _TEACHERS), bool(roles & _STUDENTS), _ADMINISTRATOR in roles)
