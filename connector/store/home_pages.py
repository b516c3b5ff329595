"""Finds the home page of the accounts that files and commands name by a bare user id."""

from collections.abc import Sequence

from sqlalchemy import Connection

from lector.adapters.xapi import agents
from lector.connector.config.settings import NO_HOME_PAGE, Settings
from lector.connector.store import tombstones
from lector.connector.store.platforms import all_platforms


def home_page(db: Connection, settings: Settings, course_ids: Sequence[str] = ()) -> str:
    """Return the one in `[learners]`, or else the site of the course with these ids, or else the default."""
    sites = [platform.home_page for platform in all_platforms(db, settings)]
    own = [site for site in sites if any(name.startswith(f"{site}/") for name in course_ids)]
    if own and not settings.learners.home_page:
        return max(own, key=len)
    if settings.home_page != NO_HOME_PAGE or settings.learners.home_page:
        return settings.home_page
    # Registering a second platform must not part the learners whom the first one joined.
    only = sites[0] if len(set(sites)) == 1 else NO_HOME_PAGE
    return tombstones.same_home_pages(db).get(NO_HOME_PAGE, only)


def same_home_pages(db: Connection, settings: Settings) -> dict[str, str]:
    """Return the equivalent home pages. With LTI, accounts that were stored without one get the default."""
    given = settings.learners.same_home_pages
    site = agents.site(home_page(db, settings))
    site = given.get(site, site)
    launches = all_platforms(db, settings) or NO_HOME_PAGE in tombstones.same_home_pages(db)
    return {NO_HOME_PAGE: site} | given if launches and site != NO_HOME_PAGE else given
