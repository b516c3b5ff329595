"""Finds the learner whom an administrator names, and all their identifiers."""

from contextlib import suppress

from sqlalchemy import Connection, select, union

from lector.adapters.csv.cells import identifier
from lector.adapters.xapi import agents, learner_search
from lector.connector.store import usernames
from lector.connector.store.identities import canonical_keys
from lector.connector.store.schema.events import aliases, learners, rejects
from lector.connector.store.schema.events import usernames as names
from lector.connector.store.tombstones import erased
from lector.scoring.errors import UsageError


def find_learner(db: Connection, typed: str) -> str | None:
    """Return the canonical identifier, or None for a learner who is erased already. Raises UsageError."""
    found = learners_called(db, typed)
    if len(found) > 1:
        choices = "".join(f'\n  "{key}"' for key in found)
        raise UsageError(f"several learners have this name, so nobody was erased. Give one of:{choices}")
    if found:
        return found[0]
    meant = _meanings(typed)
    if erased(db, meant):
        return None
    # A restored backup may not know yet a learner who has been erased since.
    if not any(map(learner_search.is_bare, meant)):
        return min(canonical_keys(db, meant).values())
    raise UsageError(
        "the store knows no learner of this name. Give it as `lector export` shows it; or, to keep out one "
        'who is not there yet, give the whole identifier, such as "account https://lms.example.org 1234".'
    )


def learners_called(db: Connection, typed: str) -> list[str]:
    """Return the learners of this name. Rejected records count only if the name is not otherwise known."""
    meant = _meanings(typed)
    endings = {key.partition(" ")[2] for key in meant}
    columns = (learners.c.key, aliases.c.alias, aliases.c.learner, names.c.account, names.c.username)
    queries = [
        select(column).where(column.endswith(end, autoescape=True)) for column in columns for end in endings
    ]
    keys = {key for key in db.scalars(union(*queries)) if {key, learner_search.bare(key)} & meant}
    return sorted(set(canonical_keys(db, keys or _in_rejects(db, meant)).values()))


def identifiers_of(db: Connection, learner: str) -> set[str]:
    """Return all of a learner's identifiers. Every identifier must have been resolved."""
    number = select(learners.c.id).filter_by(key=learner).scalar_subquery()
    seen = db.scalars(select(learners.c.key).where(learners.c.canonical == number)).all()
    known = {learner, *seen, *db.scalars(select(aliases.c.alias).filter_by(learner=learner))}
    learnt = canonical_keys(db, set().union(*usernames.same_people(db, known).values()))
    return known | {key for key, canonical in learnt.items() if canonical == learner}


def _meanings(typed: str) -> set[str]:
    """Return the whole identifier that was typed, or else each bare name that the text could stand for."""
    spellings = {typed.strip(), typed.strip().removeprefix("'")}  # Exports guard formulas with it.
    with suppress(ValueError):
        spellings.add(identifier(typed.strip()))
    try:
        keys = {agents.parse(spelling, learner_search.ANYWHERE) for spelling in spellings}
        if typed.strip() in keys or typed.strip().startswith("account http"):
            return keys
        return {learner_search.bare(key) for key in (*keys, agents.account(learner_search.ANYWHERE, typed))}
    except agents.InvalidAgent as error:
        raise UsageError(f"that is no learner's name: {error}") from None


def _in_rejects(db: Connection, meant: set[str]) -> set[str]:
    records = db.scalars(select(rejects.c.record).execution_options(yield_per=20))
    named = (
        key
        for record in records
        for key in learner_search.named_in(record)
        if not learner_search.is_bare(key)
    )
    return {key for key in named if {key, learner_search.bare(key)} & meant}
