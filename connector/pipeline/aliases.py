"""Reads and stores the aliases that the settings name."""

from lector.adapters.csv.aliases import read_aliases
from lector.connector.config.settings import Settings
from lector.connector.store.database import Store
from lector.connector.store.home_pages import same_home_pages
from lector.connector.store.identities import save_aliases


def aliases_of(settings: Settings) -> dict[str, str]:
    path = settings.learners.aliases
    return read_aliases(path, settings.home_page, settings.materials.encoding) if path else {}


def apply_aliases(store: Store, settings: Settings) -> None:
    """Store the configured aliases. If their file cannot be read, raise and keep the old ones."""
    by_username = settings.lti.learner == "username"
    with store.read() as db:
        home_pages = same_home_pages(db, settings)
    save_aliases(store, aliases_of(settings), home_pages, by_username=by_username)
