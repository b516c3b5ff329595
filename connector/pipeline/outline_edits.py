"""Saves a teacher's edits of topics and units. One that cannot take effect raises InvalidChoice."""

from collections.abc import Collection, Sequence
from typing import Literal

from sqlalchemy import Connection, select

from lector.connector.pipeline.refresh.scans import save_teacher_choices
from lector.connector.pipeline.refresh.update import joined
from lector.connector.pipeline.topic_choices import Choices, stored_choices
from lector.connector.store.database import Store
from lector.connector.store.queries.matrix import topic_phrases
from lector.connector.store.schema.courses import versions
from lector.scoring.choice_edits import (
    Change,
    InvalidChoice,
    TopicNames,
    changes_of,
    typed_name,
    with_changes,
    without_changes,
)
from lector.scoring.topic_choices import TopicChoices, UnitChoice
from lector.scoring.topics.normalize import topic_key

TopicEdit = Literal["pin", "hide", "merge", "rename", "undo", "split"]
"""A merge or a rename takes its first phrase as the name. `undo` ends a hide or a pin, `split` a merge."""


def edit_topics(store: Store, course: int, action: TopicEdit, typed: Sequence[str]) -> list[Change]:
    """Apply one edit to the teacher's choices, and return the changes that it added."""
    phrases = list(map(typed_name, typed))
    if not phrases or not all(map(topic_key, phrases)):
        raise InvalidChoice("no_phrase")
    with store.write(exclusive=True) as db:
        choices = stored_choices(db, course)
        if action in ("undo", "split"):
            new, ended = [], _undone(choices.teachers, action, phrases)
        else:
            new = _added(choices, _known_topics(db, course, choices.in_force.hide), action, phrases)
            ended = _with_phrases(choices.teachers, "hide", phrases) if action == "pin" else []
        rest = without_changes(choices.teachers, {change.id for change in ended})
        save_teacher_choices(db, course, with_changes(rest, new) if new else rest)
    # Undoing this edit must not drop a pin that was there before it.
    earlier = {change for change in changes_of(rest) if change.kind == "pin"}
    return [change for change in new if change not in earlier] or new


def edit_unit(store: Store, course: int, deck: str, choice: UnitChoice) -> Change:
    """Add a choice of a unit in the deck with this key."""
    change = Change("unit", (), deck, choice)
    with store.write(exclusive=True) as db:
        save_teacher_choices(db, course, with_changes(stored_choices(db, course).teachers, [change]))
    return change


def undo_changes(store: Store, course: int, ids: Collection[str]) -> None:
    with store.write(exclusive=True) as db:
        save_teacher_choices(db, course, without_changes(stored_choices(db, course).teachers, ids))


def _added(choices: Choices, known: list[list[str]], action: TopicEdit, phrases: list[str]) -> list[Change]:
    """Return the changes for an edit. They use a topic's own name, since any other would rename it."""
    names = TopicNames(known, choices.wanted)
    topics = list({names.key(phrase): names(phrase) for phrase in reversed(phrases)}.values())[::-1]
    if action == "hide":
        return [Change("hide", (topic,)) for topic in topics]
    for hidden in choices.wanted.hide:
        for phrase in phrases:
            shown_again = action == "pin" and topic_key(hidden) in map(topic_key, phrases)
            if names.key(phrase) == names.key(hidden) and not shown_again:
                reason = "is_hidden" if topic_key(phrase) == topic_key(hidden) else "in_hidden"
                raise InvalidChoice(reason, phrase=phrase, topic=hidden)
    if action == "pin":
        # A pin overrides a hide in the settings only if both are written alike.
        as_hidden = {names.key(phrase): phrase for phrase in choices.own.hide}
        return [Change("pin", (as_hidden.get(topic_key(topic), topic),)) for topic in topics]
    if action == "merge":
        if len(topics) < 2:
            raise InvalidChoice("merge_two")
        return [Change("merge", tuple(topics))]
    return [_renamed(choices, known, phrases[0], phrases[-1])]


def _renamed(choices: Choices, known: list[list[str]], name: str, old: str) -> Change:
    names = TopicNames(known, choices.wanted)
    if names.is_known(name) and names.key(name) != names.key(old):
        raise InvalidChoice("name_taken", phrase=name, topic=names(name))
    change = Change("merge", (name,) if topic_key(name) == names.key(old) else (name, names(old)))
    if (
        result := TopicNames(known, joined(choices.own, with_changes(choices.teachers, [change])))(old)
    ) != name:
        raise InvalidChoice("named_in_settings", topic=result)
    return change


def _undone(before: TopicChoices, action: TopicEdit, phrases: list[str]) -> list[Change]:
    if action == "split":
        return [Change("merge", tuple(phrases))]
    return [
        change
        for phrase in phrases
        for change in _with_phrases(before, "hide", [phrase]) or _with_phrases(before, "pin", [phrase])
    ]


def _with_phrases(choices: TopicChoices, kind: str, phrases: Sequence[str]) -> list[Change]:
    keys = set(map(topic_key, phrases))
    return [one for one in changes_of(choices) if one.kind == kind and topic_key(one.phrases[0]) in keys]


def _known_topics(db: Connection, course: int, hidden: Sequence[str]) -> list[list[str]]:
    """Return the spellings of the current topics, and those that each hidden one last had."""
    phrases, sought = topic_phrases(db, course), set(map(topic_key, hidden))
    query = select(versions.c.topics).filter_by(course=course).order_by(versions.c.number.desc())
    known: list[list[str]] = []
    with db.execute(query) as rankings:
        for age, (ranking,) in enumerate(rankings):
            for number, _, spellings in ranking:
                if not age or topic_key(phrases[number]) in sought:
                    known.append([phrases[number], *spellings])
                    sought.discard(topic_key(phrases[number]))
            if not sought:
                break
    return known
