"""Checks whether the sample's learners are on the rosters. No learner is named."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping

from lector.adapters.materials.base import Enrolment
from lector.adapters.xapi import agents
from lector.connector.admin.doctor.findings import Finding, share
from lector.connector.admin.doctor.matching import MatchReport
from lector.connector.admin.doctor.materials import Materials
from lector.connector.store import usernames

_ENOUGH = 0.9


def check_roster(
    report: MatchReport,
    materials: Materials,
    aliases: Mapping[str, str],
    home_pages: Mapping[str, str],
    by_username: bool,
) -> Iterator[Finding]:
    table = {agents.with_home_page(alias, home_pages): learner for alias, learner in aliases.items()}
    table |= {agents.hashed(key) or key: table.get(key, key) for key in (*table, *table.values())}

    def canonical(learner: str) -> str:
        moved = agents.with_home_page(learner, home_pages)
        found = agents.with_home_page(table.get(moved, moved), home_pages)
        return agents.hashed(found) or found

    rosters = {
        number: {canonical(key) for member in listing.roster for key in _identifiers(member, by_username)}
        for number, listing in enumerate(materials.listings)
        if listing.roster is not None
    }
    learners = {
        (course, canonical(event.learner))
        for deck, events in report.matched.items()
        if (course := materials.decks[deck].course.number) in rosters
        for event in events
    }
    learners |= {
        (course, canonical(view.learner))
        for course in rosters
        for view in report.views
        if view.file.course == materials.listings[course].course.id
    }
    unlisted = [(course, learner) for course, learner in learners if learner not in rosters[course]]
    known = len(learners) - len(unlisted)
    text = f"{known:,} of {len(learners):,} learners ({share(known, len(learners))}) are on the roster"
    if not learners:
        if report.matched:
            yield Finding("ok", "Roster", "none is known, so teachers' own reading counts too")
    elif known >= _ENOUGH * len(learners):
        yield Finding("ok", "Roster", text)
    else:
        remedy = "; list their identifiers in learners.aliases, unless they are accounts of another home page"
        if not any(member.username for listing in materials.listings for member in listing.roster or ()):
            remedy += ". If Moodle's log store sends user names, allow the token moodle/user:viewalldetails"
        yield Finding("warning", "Roster", text + remedy, _same_home_page(unlisted, rosters))


def _identifiers(member: Enrolment, by_username: bool) -> list[str]:
    """Return a member's identifier, and their user name where that is joined to it."""
    name = usernames.identifier(member.learner, member.username)
    return (
        [member.learner, name]
        if name and (by_username or not usernames.could_be_an_id(name))
        else [member.learner]
    )


def _same_home_page(unlisted: list[tuple[int, str]], rosters: Mapping[int, set[str]]) -> tuple[str, ...]:
    """Suggest a setting if the unlisted account names are on the roster under another home page."""
    homes = {
        (course, agents.display(member)): member.split(" ")[1]
        for course, roster in rosters.items()
        for member in roster
        if member.startswith("account ")
    }
    moves = Counter(
        (learner.split(" ")[1], home)
        for course, learner in unlisted
        if learner.startswith("account ") and (home := homes.get((course, agents.display(learner))))
    )
    lines = [f"{json.dumps(old)} = {json.dumps(new)}" for (old, new), _ in moves.most_common(1)]
    return ("[learners.same_home_pages]", *lines) if lines else ()
