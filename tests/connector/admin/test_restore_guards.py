"""A restore must neither void real reading nor let old links through."""

import json

import pytest

from lector.adapters.sinks.file import FileSink
from lector.connector.access.signing_keys import signing_secret
from lector.scoring.errors import LectorError, UsageError
from tests.connector.backups import back_up
from tests.connector.running import settings_of
from tests.connector.site import lector, sitting, told

LATER = sitting("ann", "a.md", "2024-04-08T15:00", [20])


@pytest.fixture
def restored(site, request):
    """The sink has been told of a sitting that the backup lacks. Gives the settings, and what it holds."""
    site.deck("a.md", ["Recursion"])
    site.process(sitting("ann", "a.md", "2024-04-08T09:00", [10]))
    out, restore = site.folder / "out.jsonl", back_up(site, request)
    site.process(LATER)
    site.runner.publish(FileSink(out))
    restore()

    def seconds():
        return sum(told([json.loads(line) for line in out.read_text().splitlines()])[0].values())

    return settings_of(site, statements={"file": out}), seconds


def test_publishing_stays_held_until_missing_events_are_back(site, restored):
    config, seconds = restored
    with pytest.raises(LectorError, match="1 learner-day whose events"):
        lector("replay", "--restored", "--config", config)
    assert seconds() == 30
    site.process(LATER)
    assert "Sent 0 statements" in lector("replay", "--config", config).stderr


def test_a_loss_can_be_accepted_and_old_links_end(site, restored):
    (config, seconds), secret = restored, signing_secret(site.store)
    lector("replay", "--restored", "--accept-loss", "--config", config)
    assert (seconds(), signing_secret(site.store) == secret) == (10, False)


def test_a_mistyped_store_is_not_taken_for_an_empty_one(sqlite_site):
    config, typo = settings_of(sqlite_site), sqlite_site.folder / "typo.db"
    with pytest.raises(UsageError, match="there is no store"):
        lector("replay", "--restored", "--config", config, "--db", typo)
