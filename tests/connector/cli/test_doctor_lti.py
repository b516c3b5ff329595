import pytest

from lector.connector.access.platforms import register, registration_address
from lector.connector.config.loader import load_settings
from tests.connector.cli.test_doctor import doctor
from tests.connector.running import settings_of
from tests.connector.site import lector
from tests.services.platform import Platform

pytestmark = pytest.mark.slow

URL = "https://tool.example.org"


@pytest.fixture
def platform(shared):
    with Platform(shared / "moodle-wire") as running:
        yield running


def levels(config):
    """What is not `ok`, as "level subject"."""
    report, _ = doctor(config)
    return [
        line.partition(":")[0].split() for line in report.splitlines() if line[:2] not in ("ok", "  ")
    ], report


def test_a_new_file_with_only_the_address_lacks_only_a_platform_and_makes_no_store(tmp_path):
    lector("init", "--config", config := tmp_path / "lector.toml")
    text = config.read_text().replace('# url = "https://lector.', 'url = "https://lector.')
    config.write_text(f'data_dir = "data"\n{text}\n[model]\nmethod = "titles"\n')
    found, report = levels(config)
    assert found == [["warning", "Platform"]] and "`lector lti register`" in report
    assert list(tmp_path.iterdir()) == [config]


def test_a_registered_platform_is_asked_for_its_keys_and_a_roster_token(sqlite_site, platform):
    config = settings_of(sqlite_site, web={"url": URL}, materials={"roots": []})
    store, settings = sqlite_site.store, load_settings(config)
    secret = registration_address(store, settings, 1).rpartition("=")[2]
    register(store, settings, secret, *platform.registration_query().values())
    found, report = levels(config)
    assert found == [] and "grants a token for Names and Roles" in report
    platform.replies["/mod/lti/token.php"] = lambda: (400, {"error": "invalid_scope"}, {})
    found, report = levels(config)
    assert found == [["warning", "Platform"]] and "invalid_scope" in report
    for keys in ((503, "", {}), (200, {"keys": []}, {})):
        platform.replies["/mod/lti/certs.php"] = lambda keys=keys: keys
        found, report = levels(config)
        assert found == [["FAILED", "Platform"]] and "`lector lti remove 1`" in report


@pytest.mark.parametrize(
    ("web", "found"),
    [
        ({}, [["FAILED", "LTI"]]),
        ({"url": "http://127.0.0.1:8000"}, [["FAILED", "LTI"]]),
        ({"url": "http://localhost:8000"}, []),
        ({"url": URL}, []),
    ],
)
def test_the_address_must_be_set_and_https_for_another_site(sqlite_site, platform, web, found):
    config = settings_of(sqlite_site, web=web, lti=platform.settings)
    assert [one for one in levels(config)[0] if one[1] in ("LTI", "Platform")] == found


def test_a_file_in_the_place_of_the_uploads_is_named(sqlite_site):
    (sqlite_site.folder / "data").mkdir(exist_ok=True)
    (sqlite_site.folder / "data/uploads").touch()
    assert ["FAILED", "Uploads"] in levels(settings_of(sqlite_site, web={"url": URL}))[0]
