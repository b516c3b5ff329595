"""Finds the modules that every student may open. What the token cannot see counts as restricted.

Moodle leaves out a rule that the token's own user meets, and a user who may access all groups meets every
rule about groups. So silence proves nothing: a module is open only where Moodle says that it has no rule.
"""

from collections.abc import Set

import msgspec

from lector.adapters.moodle.responses import Module, Section


class _Rules(msgspec.Struct, frozen=True):
    c: list[object]
    """The conditions. Removing the last one in Moodle's form leaves an empty list."""


def shows_rules(sections: list[Section]) -> bool:
    """Return whether the token can see modules' availability rules."""
    return any(module.availability is not msgspec.UNSET for s in sections for module in s.modules)


def open_modules(sections: list[Section], free_sections: Set[int], *, assume_unrestricted: bool) -> set[int]:
    """Return the ids of the open modules. `free_sections` are those known to have no availability rule."""
    modules: set[int] = set()
    subsections: set[int | None] = set()
    # A subsection is a section that hangs on a module of an ordinary section, so those go first.
    for section in sorted(sections, key=lambda section: bool(section.component)):
        reachable = not section.component or section.itemid in subsections
        if reachable and _is_shown(section) and not section.hiddenbynumsections:
            found = [m for m in section.modules if _is_shown(m) and _has_no_rule(m, assume_unrestricted)]
            modules |= {module.id for module in found if section.id in free_sections}
            subsections |= {m.instance for m in found if m.modname == "subsection" and m.id in modules}
    return modules


def _is_shown(part: Section | Module) -> bool:
    return bool(part.visible and part.uservisible and not part.availabilityinfo)


def _has_no_rule(module: Module, assume_unrestricted: bool) -> bool:
    if module.availability is msgspec.UNSET:
        return assume_unrestricted
    try:
        return not module.availability or not msgspec.json.decode(module.availability, type=_Rules).c
    except (ValueError, RecursionError):
        return False
