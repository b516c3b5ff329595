"""Finds the rule under which students see each module. What the token cannot see counts as unknown.

Moodle leaves out a rule that the token's own user meets, and a user who may access all groups meets every
rule about groups. So silence proves nothing: a module has no rule only where Moodle says that it has none.
"""

from collections.abc import Callable, Set

import msgspec

from lector.adapters.moodle.responses import Module, Section
from lector.scoring.availability import ALWAYS, Rule, Unknown, all_of


def shows_rules(sections: list[Section]) -> bool:
    """Return whether the token can see modules' availability rules."""
    return any(module.availability is not msgspec.UNSET for s in sections for module in s.modules)


def module_rules(
    sections: list[Section], free_sections: Set[int], own_rule: Callable[[Module], Rule]
) -> dict[int, Rule]:
    """Return the rule of each module that the course page can show, by id. Hidden ones are left out.

    `free_sections` are those known to have no rule. Moodle does not give the rules of the others.
    """
    rules: dict[int, Rule] = {}
    subsections: dict[int | None, Rule] = {}
    # A subsection is a section that hangs on a module of an ordinary section, so those go first.
    for section in sorted(sections, key=lambda section: bool(section.component)):
        above = subsections.get(section.itemid, Unknown()) if section.component else ALWAYS
        if section.id not in free_sections or not _is_open(section):
            continue
        for module in section.modules:
            if module.visible and module.visibleoncoursepage and module.uservisible:
                rules[module.id] = all_of(above, own_rule(module))
                if module.modname == "subsection":
                    subsections[module.instance] = rules[module.id]
    return rules


def _is_open(section: Section) -> bool:
    closed = section.availabilityinfo or section.hiddenbynumsections
    return bool(section.visible and section.uservisible and not closed)
