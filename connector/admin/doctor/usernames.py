"""Explains which user names are not joined to their user ids. No learner is named."""

from collections.abc import Iterator

from sqlalchemy import select

from lector.connector.admin.doctor.findings import Finding
from lector.connector.store import tombstones, usernames
from lector.connector.store.database import Store
from lector.connector.store.schema.events import learners
from lector.scoring.plurals import counted

_SUBJECT = "User names"


def check_usernames(store: Store) -> Iterator[Finding]:
    with store.read() as db:
        apart, by_name = usernames.not_joined(db), usernames.are_canonical(db)
        erased = tombstones.erased(db, db.scalars(select(learners.c.key)).all())
    numbers = 0 if by_name else sum(map(usernames.could_be_an_id, apart))
    if numbers:
        text = (
            f"not joined to a user id: {numbers:,}, since a name of digits may be somebody else's id. That "
            "is right if the log store sends ids. If it sends user names, say so with this setting"
        )
        yield Finding("warning", _SUBJECT, text, ("[lti]", 'learner = "username"'))
    if shared := len(apart) - numbers:
        text = f"not joined to a user id: {shared:,}, since two people have had the same name or id"
        yield Finding("warning", _SUBJECT, f"{text}. Where it matters, say whose it is in learners.aliases")
    if erased:
        text = f"the store still has {counted(len(erased), 'identifier')} of learners erased under another"
        yield Finding("warning", _SUBJECT, f"{text}; run `lector forget` with their user name or id too")
