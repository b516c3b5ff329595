"""The files in deploy/, each under its own tool. No container is started."""

import json
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from lector.adapters.sinks.file import FileSink
from lector.connector.config.loader import load_settings
from lector.connector.pipeline.ingest.stage import ingest
from lector.connector.pipeline.publish import publish
from lector.connector.service.metrics import Metrics
from lector.connector.store.checkpoints import Checkpoint
from lector.connector.store.migrate import open_store
from lector.connector.store.outbox import register_sinks
from tests.connector.campus import Campus
from tests.connector.running import LECTOR, Running, write_settings
from tests.connector.site import Site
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


STALLS = {
    "LectorClockJumped": ("lector_clock_jump_seconds", 365 * 86_400),
    "LectorDaySetAside": ("lector_days_set_aside", 1),
    "LectorTotalsBehind": ("lector_dirty_age_seconds", 1000),
    "LectorStatementsOverdue": ("lector_statements_overdue_seconds", 400),
    "LectorWorkerBehind": ("lector_lag_records", 6000),
    "LectorWritersWait": ("lector_write_wait_seconds", 45),
    "LectorSinkBehind": ("lector_outbox_age_seconds", 1000),
}


@pytest.mark.server
def test_each_stall_fires_its_alert_and_no_other(tmp_path):
    """A worker is well for ten minutes, and then one of its metrics shows a stall for twenty."""

    def firing(minute, *alerts):
        samples = [{"labels": f'{{alertname="{name}"}}', "value": 1} for name in alerts]
        return {
            "expr": 'sum by (alertname) (ALERTS{alertstate="firing"})',
            "eval_time": f"{minute}m",
            "exp_samples": samples,
        }

    well = {"up": "1x30", "lector_store_up": "1x30", "lector_publishing_held": "0x30"}
    well |= {metric: "0x30" for metric, _ in STALLS.values()}
    cases = [
        {
            "input_series": [
                {"series": f'{name}{{job="lector",instance="one"}}', "values": values}
                for name, values in (well | {metric: f"0x10 {value}x19"}).items()
            ],
            "promql_expr_test": [firing(10), firing(30, alert)],
        }
        for alert, (metric, value) in STALLS.items()
    ]
    tests = {
        "rule_files": [str(DEPLOY / "alerts.yaml")],
        "tests": [{"interval": "1m", **one} for one in cases],
    }
    (tmp_path / "tests.json").write_text(json.dumps(tests))
    done = tool("promtool", "test", "rules", tmp_path / "tests.json")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.server
def test_every_panel_of_the_dashboard_finds_data_in_what_a_worker_exports(tmp_path):
    with Site(tmp_path, str(tmp_path / "lector.db")) as site:
        campus, worker, sink = Campus(site), Metrics(site.store), FileSink(tmp_path / "out.jsonl")
        register_sinks(site.store, [sink.name])
        worker.ingested("kafka", ingest(site.store, campus.reading, Checkpoint("kafka", worker="one")), 0)
        site.derive()
        worker.delivered(sink.name, next(publish(site.store, sink)))
        samples = [sample for family in worker.registry.collect() for sample in family.samples]
    series = [
        {
            "series": f"{one.name}{{{','.join(f'{k}={json.dumps(v)}' for k, v in labels.items())}}}",
            "values": f"0+{one.value:f}x5",
        }
        for one in samples
        if (labels := one.labels | {"job": "lector"})
    ]
    panels = json.loads((DEPLOY / "grafana-dashboard.json").read_text())["panels"]
    queries = [
        target["expr"].replace("$__rate_interval", "5m") for one in panels for target in one["targets"]
    ]
    found = {"eval_time": "5m", "exp_samples": [{"labels": "{}", "value": 1}]}
    case = {
        "input_series": series,
        "promql_expr_test": [{"expr": f"group({one})", **found} for one in queries],
    }
    (tmp_path / "tests.json").write_text(json.dumps({"tests": [{"interval": "1m", **case}]}))
    done = tool("promtool", "test", "rules", tmp_path / "tests.json")
    assert queries and done.returncode == 0, done.stdout + done.stderr


def test_a_command_run_by_hand_has_the_variables_of_the_unit():
    given = re.search("^Environment=(.*)", (DEPLOY / "lector@.service").read_text(), re.M)[1]
    calls = re.findall(r"^sudo -u lector (.*)", (ROOT / "docs/deploy.md").read_text(), re.M)
    assert calls and all(call.startswith(f"env {given} ") for call in calls)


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
