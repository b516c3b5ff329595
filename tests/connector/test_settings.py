import re

import pytest

from lector.connector.config.loader import load_settings
from lector.scoring.errors import UsageError
from tests.connector.site import lector


@pytest.fixture
def load(tmp_path):
    def from_text(text):
        (tmp_path / "lector.toml").write_text(text, encoding="utf-8")
        return load_settings(tmp_path / "lector.toml")

    return from_text


def test_variables_win_and_paths_start_at_the_file(load, tmp_path, monkeypatch):
    monkeypatch.setenv("LECTOR_READING__IDLE_LIMIT", "60")
    monkeypatch.setenv("LECTOR_KAFKA__SERVERS", "a:1,b:2")
    settings = load(
        '\ufeffdb = "x.db"\r\n[reading]\r\nidle_limit = 5\r\nmin_visit = 2\r\n[materials]\nroots = ["c"]'
    )
    assert (settings.reading.idle_limit, settings.reading.min_visit) == (60, 2)
    assert settings.kafka.servers == ["a:1", "b:2"]
    assert (settings.database(), settings.materials.roots) == (str(tmp_path / "x.db"), (tmp_path / "c",))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("timezone = 'UTC'", ["timezone", "time_zone"]),
        ("time_zone = 'Tokyo'", ["time_zone", "Asia/Tokyo"]),
        ("[reading]\nidle = 5", ["reading.idle", "idle_limit"]),
        ("[reading]\nidle_limit = -1", ["reading.idle_limit", "greater than 0"]),
        ("[model]\nmethod = 'bert'", ["model.method", "tfidf"]),
        ("[lrs]\nurl = 'lrs.example.org'\npassword = 'hush'", ["lrs", "http"]),
        ("[lrs\n", ["line 1"]),
    ],
)
def test_a_wrong_setting_is_named_with_what_would_be_valid(load, text, words):
    with pytest.raises(UsageError) as error:
        load(text)
    assert [word for word in [*words, "hush"] if word in str(error.value)] == words


@pytest.mark.parametrize("name", ["LECTOR_KAFKA_SERVERS", "LECTOR_KAFKA__SERVER", "LECTOR_DB__URL"])
def test_an_unknown_variable_is_an_error(load, monkeypatch, name):
    monkeypatch.setenv(name, "x")
    with pytest.raises(UsageError, match=r"(?i)server|db"):
        load("")


def test_init_writes_a_private_file_whose_every_line_is_a_setting(load, tmp_path):
    path = tmp_path / "etc/lector.toml"
    assert "`lector lti register`" in lector("init", "--config", path).stderr.replace("\n", " ")
    assert path.stat().st_mode & 0o077 == 0
    assert load_settings(path).kafka.servers == []
    filled = load(re.sub(r"(?m)^# (\w+ = )", r"\1", path.read_text()).replace('""', '"secret"'))
    assert (
        filled.kafka.servers
        and filled.lrs.url
        and filled.moodle.url
        and filled.web.url
        and filled.lti.platform
    )
    with pytest.raises(UsageError, match="is there already"):
        lector("init", "--config", path)
