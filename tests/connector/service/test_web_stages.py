"""Which stages `lector serve` runs, by its settings and by what filled the store."""

from urllib.parse import urlsplit

import httpx

from lector.connector.service.context import ServiceContext
from lector.connector.service.metrics import Metrics
from lector.connector.service.web_stages import prepare_stages
from lector.connector.store.rule_history import rule_history
from tests.connector.running import Running
from tests.connector.web.installation import Installation
from tests.connector.web.visiting import ADDRESS
from tests.services.platform import Platform
from tests.services.server import LOOPBACK, free_port


def stages_of(site):
    return prepare_stages(ServiceContext(site.store, site.settings, Metrics(site.store)))


def test_an_address_is_enough_to_start_from_nothing(tmp_path):
    url, config = f"http://{LOOPBACK}:{free_port()}", tmp_path / "lector.toml"
    config.write_text(f'[web]\nurl = "{url}"\nport = {urlsplit(url).port}\n')
    with Running(config, command="serve", cwd=tmp_path) as service:
        service.wait_for(lambda: service.logged("Started"))
        assert service.logged("Started")[0]["stages"] == ["refresh", "derive", "publish"]
        assert "lector lti register" in httpx.get(f"{url}/lti").text
    assert (tmp_path / "lector.db").is_file()


def test_a_store_that_launches_filled_is_refreshed_after_a_restart(site):
    with Platform() as platform:
        assert Installation(site, lti=platform.settings).launch(platform).status_code == 200
    assert "refresh" in stages_of(site)


def test_a_store_that_other_settings_filled_keeps_its_rule(site):
    site.configure(reading={"min_visit": 7})
    site.deck("a.md", ["Recursion"])
    site.refresh()
    assert "refresh" in stages_of(site)
    site.configure(materials={})
    assert stages_of(site) == ("derive", "publish")
    site.configure(materials={}, web={"url": ADDRESS})
    assert "refresh" in stages_of(site)
    with site.store.read() as db:
        assert [rule.min_visit for _, rule in rule_history(db)] == [7]
