"""Finds the address at which Moodle lets a teacher write to a student."""

import re
from collections.abc import Sequence

from sqlalchemy import Connection

from lector.adapters.xapi import agents
from lector.connector.analytics.roster import Student
from lector.connector.store import bulk, usernames
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.schema.events import usernames as names

_MOODLE_COURSE = re.compile(r"(https?://.+)/course/view\.php\?id=[0-9]+")


def message_pages(db: Connection, course: StoredCourse, students: Sequence[Student]) -> dict[int, str]:
    """Return the pages of those whose user id at the course's own site is known."""
    sites = {found[1] for id in (course.id, *course.ids) if (found := _MOODLE_COURSE.fullmatch(id))}
    accounts = {one.key: one.key for one in students}
    if usernames.are_canonical(db):
        # A user name may be a number, and that may be somebody else's id.
        rows = bulk.select_by(db, names.c.username, list(accounts), usernames.Username)
        accounts = {row.username: row.account for row in rows if row.latest}
    return {
        one.number: f"{site}/message/index.php?id={agents.display(account)}"
        for one in students
        if (account := accounts.get(one.key))
        and (site := agents.home_page(account)) in sites
        and usernames.could_be_an_id(account)
    }
