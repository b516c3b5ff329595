"""What `lector serve` does when its settings name an address and no course."""

from contextlib import contextmanager

import httpx

from lector.connector.store.rule_history import rule_history
from tests.connector.running import Running
from tests.connector.web.installation import Installation
from tests.services.platform import Platform
from tests.services.server import LOOPBACK, free_port


@contextmanager
def serving(folder, *arguments, more=""):
    port, config = free_port(), folder / "lector.toml"
    config.write_text(f'[web]\nurl = "http://{LOOPBACK}:{port}"\nport = {port}\n{more}')
    with Running(config, *arguments, command="serve", cwd=folder) as service:
        service.wait_for(lambda: service.logged("Started"))
        assert service.logged("Started")[0]["stages"] == ["refresh", "derive", "publish"]
        yield f"http://{LOOPBACK}:{port}"


def shortest_visits_after_serving(site):
    settings = '[reading]\nmin_visit = 3\n[model]\nmethod = "titles"\n'
    with serving(site.folder, "--db", site.database, more=settings), site.store.read() as db:
        return [rule.min_visit for _, rule in rule_history(db)]


def test_an_address_is_enough_to_start_from_nothing(tmp_path):
    with serving(tmp_path) as url:
        assert "lector lti register" in httpx.get(f"{url}/lti").text
    assert (tmp_path / "lector.db").is_file()


def test_a_store_that_launches_filled_takes_the_settings_rule(sqlite_site):
    with Platform() as platform:
        assert Installation(sqlite_site, lti=platform.settings).launch(platform).status_code == 200
    assert shortest_visits_after_serving(sqlite_site) == [3]


def test_a_store_that_other_settings_filled_keeps_its_rule(sqlite_site):
    sqlite_site.configure(reading={"min_visit": 7})
    sqlite_site.deck("a.md", ["Recursion"])
    sqlite_site.refresh()
    assert shortest_visits_after_serving(sqlite_site) == [7]
