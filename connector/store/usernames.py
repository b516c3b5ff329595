"""Keeps the user names that launches and rosters give, and says which may stand for their account.

Here an *account* is the identifier made from a user id, and a *user name* the one made from their name.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

from msgspec.structs import replace
from sqlalchemy import Connection, delete, select

from lector.adapters.xapi import agents
from lector.connector.store import bulk, tombstones
from lector.connector.store.rows import Row
from lector.connector.store.schema.events import usernames
from lector.connector.store.shared_state import SharedValue, shared_value

_COULD_BE_AN_ID = re.compile("[1-9][0-9]{0,8}")
# The tombstone of a user name whose account was erased with it. Whoever has it next is somebody else.
_GIVEN_UP = "given up "


class Username(Row, frozen=True):
    account: str
    username: str
    latest: bool
    """False once the user has been renamed."""


def are_canonical(db: Connection) -> bool:
    """Say whether learners go by their user names, as `lti.learner` tells."""
    return shared_value(db, SharedValue.BY_USERNAME) is not None


def identifier(learner: str, name: str) -> str | None:
    """Return the account of this name at a learner's home page, or None if there cannot be one."""
    try:
        return agents.account(agents.home_page(learner) or "", name)
    except agents.InvalidAgent:
        return None


def could_be_an_id(username: str) -> bool:
    return bool(_COULD_BE_AN_ID.fullmatch(agents.display(username)))


def save(db: Connection, names: Mapping[str, str]) -> set[str]:
    """Store each account's user name. Returns the identifiers that may now be another learner's."""
    stored = bulk.select_by(db, usernames.c.account, names, Username)
    given = {Username(account, username, True) for account, username in names.items()}
    new = _without_erased(db, given.difference(stored))
    renamed = {row.account for row in new}
    former = {replace(row, latest=False) for row in stored if row.account in renamed}
    rows = {(row.account, row.username): row for row in (*former, *new)}
    bulk.upsert(db, usernames, [rows[key] for key in sorted(rows)])
    touched = _identifiers(rows.values())
    return _identifiers(_rows_with(db, _identifiers(_rows_with(db, touched))))


def same_people(db: Connection, keys: Collection[str]) -> dict[str, list[str]]:
    """Map those of these identifiers that are safe to join to all of that person's, the canonical first.

    An identifier that two people have had, as an id or as a name, is joined to neither. Nor is a name
    that could be the id of somebody whom we have not met, unless learners go by their user names.
    """
    accounts = {row.account for row in _rows_with(db, keys)}
    theirs = bulk.select_by(db, usernames.c.account, accounts, Username)
    if not theirs:
        return {}
    by_name = are_canonical(db)
    rivals = _rows_with(db, _identifiers(theirs))
    holders = Counter(key for key, _ in {(key, row.account) for row in rivals for key in _identifiers([row])})
    people: dict[str, list[str]] = defaultdict(list)
    for row in sorted(theirs, key=lambda row: (not row.latest, row.username)):
        if holders[row.username] == 1 and (by_name or not could_be_an_id(row.username)):
            people[row.account].append(row.username)
    groups = [
        [*names, *[account] * (holders[account] == 1)] if by_name else [account, *names]
        for account, names in people.items()
    ]
    return {key: group for group in groups for key in group if key in keys}


def not_joined(db: Connection) -> list[str]:
    """Return the user names that are not safe to join to their account."""
    rows = db.execute(select(usernames.c.account, usernames.c.username)).all()
    joined = same_people(db, {row.username for row in rows})
    return sorted({row.username for row in rows if row.account not in joined.get(row.username, ())})


def move_home_pages(db: Connection, home_pages: Mapping[str, str]) -> None:
    """Keep the user names of accounts whose home page is now another's. Needs an exclusive transaction."""
    rows = [Username(*row) for row in db.execute(select(usernames).order_by(usernames.c.latest))]
    moved = {
        (agents.with_home_page(row.account, home_pages), agents.with_home_page(row.username, home_pages)): row
        for row in rows
    }
    db.execute(delete(usernames))
    bulk.insert(db, usernames, [Username(*key, bool(row.latest)) for key, row in moved.items()])


def erase(db: Connection, keys: Collection[str]) -> None:
    """Delete the user names of the person with these identifiers, who has a tombstone already."""
    own = usernames.c.username if are_canonical(db) else usernames.c.account
    accounts = db.scalars(select(usernames.c.account).where(own.in_(keys), usernames.c.latest)).all()
    rows = bulk.select_by(db, usernames.c.account, accounts, Username)
    tombstones.add(db, [_GIVEN_UP + row.username for row in rows])
    db.execute(delete(usernames).where(usernames.c.account.in_(accounts)))


def _without_erased(db: Connection, rows: set[Username]) -> set[Username]:
    """Drop the rows of erased learners, and keep those learners out under their other identifier too."""
    if not (gone := tombstones.erased(db, _identifiers(rows))):
        return rows
    given_up = tombstones.erased(db, [_GIVEN_UP + row.username for row in rows])
    theirs = {row for row in rows if _identifiers([row]) & gone}
    certain = [
        row
        for row in theirs
        if not could_be_an_id(row.username)
        and (row.account in gone or _GIVEN_UP + row.username not in given_up)
    ]
    further = _identifiers(certain) - gone
    tombstones.add(db, further - _identifiers(_rows_with(db, further)))
    return rows - theirs


def _rows_with(db: Connection, keys: Collection[str]) -> set[Username]:
    columns = (usernames.c.account, usernames.c.username)
    return {row for column in columns for row in bulk.select_by(db, column, keys, Username)}


def _identifiers(rows: Collection[Username]) -> set[str]:
    return {key for row in rows for key in (row.account, row.username)}
