"""Decides whether a deck's availability rule admits a student at a given moment.

A condition is true, false or unknown, and only a rule that is certainly true admits. Negation stands only
on single conditions, so an unknown one can never be turned into a true one.
"""

from collections.abc import Callable, Set
from typing import TypeAlias

from msgspec import Struct


class Released(Struct, frozen=True, tag="date"):
    """Holds from this moment on or, if negated, before it."""

    time_us: int
    negated: bool = False


class InGroup(Struct, frozen=True, tag="group"):
    """Holds for members of one of these groups, or of any group if `ids` is None."""

    ids: tuple[str, ...] | None
    negated: bool = False


class Unknown(Struct, frozen=True, tag="unknown"):
    """A condition that only the platform can evaluate."""


class AllOf(Struct, frozen=True, tag="all"):
    rules: "tuple[Rule, ...]"


class AnyOf(Struct, frozen=True, tag="any"):
    rules: "tuple[Rule, ...]"


Condition: TypeAlias = Released | InGroup | Unknown
Rule: TypeAlias = Released | InGroup | Unknown | AllOf | AnyOf

ALWAYS = AllOf(())


def admits(rule: Rule, time_us: int, group_ids: Set[str] | None) -> bool:
    """Say whether the rule certainly holds for a student. `group_ids` is None where they are not known."""
    return _holds(rule, lambda condition: _truth(condition, time_us, group_ids) is True)


def can_admit(rule: Rule) -> bool:
    """Say whether the rule could hold without any of its unknown conditions."""
    return _holds(rule, lambda condition: not isinstance(condition, Unknown))


def all_of(*rules: Rule) -> Rule:
    """Join rules, leaving out those that always hold."""
    kept = tuple(rule for rule in rules if rule != ALWAYS)
    return kept[0] if len(kept) == 1 else AllOf(kept)


def _holds(rule: Rule, is_true: Callable[[Condition], bool]) -> bool:
    if isinstance(rule, AllOf):
        return all(_holds(part, is_true) for part in rule.rules)
    if isinstance(rule, AnyOf):
        return any(_holds(part, is_true) for part in rule.rules)
    return is_true(rule)


def _truth(condition: Condition, time_us: int, group_ids: Set[str] | None) -> bool | None:
    if isinstance(condition, Released):
        return (time_us >= condition.time_us) != condition.negated
    if isinstance(condition, InGroup) and group_ids is not None:
        member = bool(group_ids) if condition.ids is None else not group_ids.isdisjoint(condition.ids)
        return member != condition.negated
    return None
