import pytest
from pydantic import ValidationError
from pydantic_settings import BaseSettings

from lector.adapters.kafka.settings import KafkaSettings
from lector.adapters.lrs.settings import LrsSettings


@pytest.mark.parametrize(
    "text",
    [
        "a.invalid:9092,b.invalid:9093",
        " a.invalid:9092, b.invalid:9093,",
        '["a.invalid:9092", "b.invalid:9093"]',
    ],
)
def test_servers_as_a_variable_spells_them(monkeypatch, text):
    class Settings(BaseSettings, env_prefix="EXAMPLE_", env_nested_delimiter="__"):
        kafka: KafkaSettings

    monkeypatch.setenv("EXAMPLE_KAFKA__SERVERS", text)
    assert Settings().kafka.servers == ["a.invalid:9092", "b.invalid:9093"]


@pytest.mark.parametrize(
    ("kind", "given", "words"),
    [
        (KafkaSettings, {"servers": "kafka://a.invalid:9092"}, "host:port"),
        (KafkaSettings, {"servers": "a.invalid:99999"}, "host:port"),
        (KafkaSettings, {"topics": ["a/b"]}, "letters"),
        (KafkaSettings, {"servers": "a.invalid", "topics": ""}, "at least 1"),
        (KafkaSettings, {"password": "hush"}, "both"),
        (KafkaSettings, {"ca_file": __file__}, "tls = true"),
        (KafkaSettings, {"output_topic": "out"}, "needs servers"),
        (LrsSettings, {"url": "lrs.invalid/xapi"}, "https://"),
        (LrsSettings, {"url": "https://user:hush@lrs.invalid"}, "credentials"),
        (LrsSettings, {"url": "https://lrs.invalid/xapi?key=hush"}, "no query"),
        (LrsSettings, {"username": "user"}, "both"),
        (LrsSettings, {"client_secret": "hush"}, "token_url"),
    ],
)
def test_a_wrong_setting_says_what_would_be_valid(kind, given, words):
    with pytest.raises(ValidationError, match=words) as failure:
        kind(**given)
    assert "hush" not in str(failure.value)
