"""What a release offered is still offered. Additions pass; removals, renames and changed defaults fail."""

import shutil
import socket

import pytest

from tests.release import observe
from tests.release.compare import losses, without_wording
from tests.release.site import Site
from tests.services.server import LOOPBACK


@pytest.fixture
def site(release, tmp_path):
    site = Site(release / "site", tmp_path / "site").restore(release / "sqlite.sql.gz")
    shutil.copy(release / "every-setting.toml", site.folder)
    return site


def test_commands_arguments_and_flags(site, surface):
    assert "--db" in surface["commands"]["lector risk train"]
    assert losses(surface["commands"], observe.commands(site)) == []


def test_default_settings(site, surface):
    assert losses(surface["default settings"], observe.settings(site, "no-settings.toml")) == []


def test_settings_from_a_file(site, surface):
    assert surface["every setting"] != surface["default settings"]
    assert losses(surface["every setting"], observe.settings(site, "every-setting.toml")) == []


def test_settings_from_variables(site, surface):
    variables = observe.as_variables(site.folder / "every-setting.toml")
    assert losses(surface["every setting"], observe.settings(site, "no-settings.toml", **variables)) == []


def test_openapi_operations_and_schemas(site, surface):
    with site.running("serve", LECTOR_WEB__STAGES="false") as server:
        assert losses(surface["openapi"], observe.openapi(server)) == []
        ready = server.probe("/readyz")
    assert (ready.status_code, ready.json()["failing"]) == (200, [])


@pytest.mark.slow
def test_readyz_names_the_sources_that_are_down(site):
    with socket.socket() as deaf:
        deaf.bind((LOOPBACK, 0))
        address = f"{LOOPBACK}:{deaf.getsockname()[1]}"
        down = {
            "LECTOR_KAFKA__SERVERS": address,
            "LECTOR_KAFKA__TIMEOUT_S": "1",
            "LECTOR_LRS_SOURCE__URL": f"http://{address}/xapi",
        }
        with site.running("run", "--stages", "ingest", **down) as server:
            server.wait_for(lambda: len(server.probe("/readyz").json()["failing"]) == 2, "both to fail")
            ready, healthy = server.probe("/readyz"), server.probe("/healthz")
    assert (ready.status_code, ready.json()["failing"]) == (503, ["kafka", "lrs-source"])
    assert (healthy.status_code, healthy.json()["failing"]) == (200, [])


def test_library_names_and_signatures(surface):
    assert losses(surface["library names"], observe.library_names()) == []


def test_library_results(site, surface, monkeypatch):
    monkeypatch.setenv("LECTOR_CACHE_DIR", str(site.folder / "cache"))
    assert all(surface["library results"].values())
    assert losses(surface["library results"], observe.library_results(site)) == []


def test_the_comparison_passes_only_additions_and_new_wording():
    released = without_wording({"rows": [{"seconds": 1.5, "reason": "Old words."}]})

    def found(*rows):
        return losses(released, without_wording({"rows": list(rows), "added": 1}))

    assert found({"seconds": 1.5, "reason": "New words.", "added": 2}) == []
    assert found({"secs": 1.5, "reason": "Old words."}) == ["/rows/0/seconds is gone"]
    assert found({"seconds": 1.6, "reason": "Old words."}) == ["/rows/0/seconds was 1.5, and is 1.6"]
    assert found({"seconds": 1.5, "reason": ""}) == ["/rows/0/reason was '(text)', and is ''"]
    assert found() == ["/rows had 1 items, and has 0"]
