"""Asks Moodle for a course's page: its activities with their files, names and rules. Downloads nothing."""

import html
from collections.abc import Set
from functools import partial

import msgspec

from lector.adapters.materials.base import WithheldCause
from lector.adapters.moodle import visibility
from lector.adapters.moodle.availability import parse_rule
from lector.adapters.moodle.client import (
    CONTENTS,
    COURSE_MODULE,
    COURSE_STATE,
    GROUPINGS,
    H5P_ACTIVITIES,
    MoodleClient,
)
from lector.adapters.moodle.errors import MoodleError
from lector.adapters.moodle.responses import (
    CourseModuleReply,
    EditorState,
    File,
    Grouping,
    H5pActivities,
    Module,
    Section,
)
from lector.scoring.availability import ALWAYS, Rule, Unknown

_KINDS = ("resource", "folder", "book", "page", "h5pactivity")


class Activity(msgspec.Struct, frozen=True):
    """A module that may hold decks. Its rule is unknown if it is hidden."""

    module: Module
    section: str
    rule: Rule
    cause: WithheldCause
    """Why its decks are withheld, if the rule admits nobody."""
    place: int = 0
    """The place of its section, or of the section that holds its subsection."""


class Outline(msgspec.Struct, frozen=True):
    """The activities in the course page's order."""

    activities: tuple[Activity, ...]
    warnings: tuple[str, ...]


class OutlineFetcher:
    """Fetches one course's outline, once."""

    def __init__(self, client: MoodleClient, functions: Set[str], course: int, *, unrestricted: bool) -> None:
        self._client = client
        self._functions = functions
        self._course = course
        self._assume_unrestricted = unrestricted
        self._groupings: dict[int, tuple[str, ...] | None] = {0: ()}
        self._warnings: list[str] = []

    def fetch(self) -> Outline:
        """Return the outline. Raises MoodleError."""
        sections = self._sections()
        free = self._free_sections(sections)
        rules = visibility.module_rules(sections, free, self._own_rule)
        packages = self._packages(sections)
        holders = {m.instance: s.section for s in sections for m in s.modules if m.modname == "subsection"}
        activities = tuple(
            Activity(
                msgspec.structs.replace(module, contents=packages.get(module.id, module.contents)),
                html.unescape(section.name),
                rules.get(module.id, Unknown()),
                self._cause(section, module, free),
                holders.get(section.itemid, 0) if section.component else section.section,
            )
            for section, module in _in_page_order(sections)
            if module.modname in _KINDS
        )
        return Outline(activities, tuple(dict.fromkeys(self._warnings)))

    def _sections(self) -> list[Section]:
        sections = self._client.call(CONTENTS, list[Section], {"courseid": self._course})
        if not sections:  # Every course has a general section.
            raise MoodleError(
                f"Moodle shows the token nothing of course {self._course}. If the course is hidden, "
                "allow moodle/course:viewhiddencourses in the token's role."
            )
        return sections

    def _free_sections(self, sections: list[Section]) -> set[int]:
        """Find sections with no availability rule in the course editor's state; the contents omit rules."""
        assumed = self._assume_unrestricted
        if COURSE_STATE not in self._functions or not (assumed or visibility.shows_rules(sections)):
            return {section.id for section in sections if assumed}
        text = self._client.call(COURSE_STATE, str, {"courseid": self._course})
        try:
            state = msgspec.json.decode(text, type=EditorState, strict=False)
            return {int(section.id) for section in state.section if not section.hasrestrictions}
        except (ValueError, RecursionError):
            return set()

    def _cause(self, section: Section, module: Module, free_sections: Set[int]) -> WithheldCause:
        if not (module.visible and section.visible) or section.hiddenbynumsections:
            return "hidden"
        if not module.visibleoncoursepage:
            return "stealth"
        if module.availability is msgspec.UNSET and not self._assume_unrestricted:
            return "token_role"
        if COURSE_STATE not in self._functions and not self._assume_unrestricted:
            return "token_service"
        return "section_rule" if section.availabilityinfo or section.id not in free_sections else "rule"

    def _own_rule(self, module: Module) -> Rule:
        if module.modname not in (*_KINDS, "subsection"):
            return Unknown()
        if module.availability:
            return parse_rule(module.availability, partial(self._groups_of, module))
        unseen = module.availability is msgspec.UNSET and not self._assume_unrestricted
        return Unknown() if unseen or module.availabilityinfo else ALWAYS

    def _groups_of(self, module: Module, grouping: int | None) -> tuple[str, ...] | None:
        try:
            if grouping is None:
                reply = self._client.call(COURSE_MODULE, CourseModuleReply, {"cmid": module.id})
                grouping = reply.cm.groupingid
            if grouping not in self._groupings:
                self._groupings[grouping] = None
                asked = {"groupingids[0]": grouping, "returngroups": 1}
                found = self._client.call(GROUPINGS, list[Grouping], asked)
                self._groupings[grouping] = tuple(str(group.id) for one in found for group in one.groups)
        except MoodleError as error:
            self._warnings.append(
                f"Decks with a rule about a grouping are withheld. Such rules need {GROUPINGS}, "
                f"{COURSE_MODULE} and moodle/course:managegroups. {error}"
            )
            return None
        return self._groupings[grouping]

    def _packages(self, sections: list[Section]) -> dict[int, list[File]]:
        """Return each H5P activity's file, which is not among the course's contents."""
        kinds = {module.modname for section in sections for module in section.modules}
        if H5P_ACTIVITIES not in self._functions or "h5pactivity" not in kinds:
            return {}
        reply = self._client.call(H5P_ACTIVITIES, H5pActivities, {"courseids[0]": self._course})
        return {activity.coursemodule: activity.package for activity in reply.h5pactivities}


def _in_page_order(sections: list[Section]) -> list[tuple[Section, Module]]:
    """List the modules, with those of a subsection in its place: Moodle gives subsections last."""
    listed = [(section, module) for section in sections for module in section.modules]
    places = {m.instance: place for place, (_, m) in enumerate(listed) if m.modname == "subsection"}
    order = {m.id: places.get(s.itemid, n) if s.component else n for n, (s, m) in enumerate(listed)}
    return sorted(listed, key=lambda pair: order[pair[1].id])
