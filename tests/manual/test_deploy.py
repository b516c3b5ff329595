"""The files in deploy/, each under its own tool. No container is started."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from lector.connector.config.loader import load_settings
from lector.connector.store.migrate import open_store
from tests.connector.running import LECTOR, Running, write_settings
from tests.manual.names import ROOT, metrics, unknown_in, variables
from tests.services.install import Missing, installed
from tests.services.server import free_port

DEPLOY = ROOT / "deploy"
SECRETS = {"POSTGRES_PASSWORD": "one", "LRS_SECRET": "two", "LRS_ADMIN_PASSWORD": "three"}


def tool(name, *arguments, **options):
    try:
        program = installed("deploy-tools") / "env/bin" / name
    except Missing as missing:
        pytest.skip(str(missing))
    return subprocess.run([program, *arguments], capture_output=True, text=True, **options)


def compose(secrets):
    files = ("--env-file", "/dev/null", "--file", DEPLOY / "compose.yaml")
    return tool("docker-compose", *files, "--profile", "scale", "config", "--format", "json", env=secrets)


@pytest.mark.server
def test_compose_gives_valid_settings_and_commands(monkeypatch):
    services = json.loads(compose(SECRETS).stdout)["services"]
    assert {port["host_ip"] for one in services.values() for port in one.get("ports", ())} == {"127.0.0.1"}
    ours = [service for service in services.values() if "build" in service]
    assert len(ours) == 4
    for service in ours:
        assert unknown_in(service["command"]) == []
        for name, value in service["environment"].items():
            monkeypatch.setenv(name, value)
        assert load_settings().lrs.password.get_secret_value() == "two"
        (course,) = (volume for volume in service["volumes"] if volume["type"] == "bind")
        assert list(ROOT.joinpath(course["source"]).glob("*.md"))


@pytest.mark.server
@pytest.mark.parametrize("secret", SECRETS)
def test_there_is_no_default_password(secret):
    done = compose({name: value for name, value in SECRETS.items() if name != secret})
    assert (done.returncode != 0, f"set {secret}" in done.stderr) == (True, True)


def test_every_variable_that_is_named_exists():
    named = {name for path in DEPLOY.glob("[!.]*") for name in re.findall(r"LECTOR_\w+", path.read_text())}
    assert named and named <= variables()


@pytest.mark.server
def test_the_alert_rules_are_valid_and_name_what_exists(tmp_path):
    assert "SUCCESS" in tool("promtool", "check", "rules", DEPLOY / "alerts.yaml", check=True).stdout
    text = (DEPLOY / "alerts.yaml").read_text()
    with open_store(str(tmp_path / "lector.db"), create=True) as store:
        assert set() < set(re.findall(r"lector_\w+", text)) <= metrics(store)
    calls = re.findall("`lector (.*?)`", text)
    assert calls
    assert [word for call in calls for word in unknown_in(call.split())] == []


@pytest.mark.server
def test_the_unit_is_valid_and_hardened(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("needs systemd-analyze")
    text, unit = (DEPLOY / "lector@.service").read_text(), tmp_path / "lector@run.service"
    assert unknown_in(shlex.split(re.search("ExecStart=(.*)", text)[1].replace("%i", "run"))[1:]) == []
    unit.write_text(text.replace("/opt/lector/bin/lector", str(LECTOR)))
    verified = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True, check=True)
    assert unit.name not in verified.stderr
    # systemd rates exposure from 0 to 100.
    subprocess.run(["systemd-analyze", "security", "--offline=yes", "--threshold=20", unit], check=True)


@pytest.mark.slow
@pytest.mark.parametrize("command", ["run", "serve"])
def test_the_image_s_health_check_tells_a_living_service(tmp_path, command):
    text, port = (DEPLOY / "Dockerfile").read_text(), free_port()
    assert re.search("^USER [1-9]", text, re.M)
    _, *check = json.loads(re.search("HEALTHCHECK .*? CMD (.*)", text)[1])

    def healthy():
        done = subprocess.run(
            [sys.executable, *check], env={"LECTOR_SERVICE__PORT": str(port)}, capture_output=True
        )
        return done.returncode == 0

    groups = {"service": {"port": port}, "web": {"port": free_port()}, "materials": {"roots": [tmp_path]}}
    assert not healthy()
    with Running(write_settings(tmp_path / "lector.toml", **groups), command=command) as service:
        service.wait_for(healthy)
