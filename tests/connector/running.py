"""`lector run` or `lector serve` as a process."""

import json
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.services.server import wait_for

LECTOR = Path(sys.executable).with_name("lector")


def write_settings(path, **groups):
    """Writes TOML: a dict becomes a table, and anything else a key."""

    def lines(table):
        return [f"{key} = {json.dumps(value, default=str)}" for key, value in table.items()]

    text = lines({key: value for key, value in groups.items() if not isinstance(value, dict)})
    for name, table in groups.items():
        if isinstance(table, dict):
            text += [f"[{name}]", *lines(table)]
    path.write_text("\n".join(text) + "\n", encoding="utf-8")
    return path


def settings_of(site, *, kafka=None, topic=None, lrs=None, **groups):
    """A settings file for a service on this site, which reacts at once. Groups add to the defaults."""
    defaults = {
        "db": site.database,
        "data_dir": site.folder / "data",
        "cache_dir": site.folder / "cache",
        "model": {"method": "titles"},
        "materials": {"roots": [site.courses], "refresh_s": 1},
        "statements": {"after_close_s": 0, "longest_wait_s": 0},
        "learners": {"home_page": "https://lms.example.org"},
    }
    if kafka:
        defaults["kafka"] = {
            "servers": kafka.servers,
            "topics": [topic],
            "group": topic,
            "session_timeout_s": 6,
        }
        defaults["kafka"] |= groups.pop("kafka_more", {})
    if lrs:
        defaults["lrs"] = {"url": lrs.url, "username": lrs.username, "password": lrs.password}
    for name, value in groups.items():
        defaults[name] = defaults.get(name, {}) | value if isinstance(value, dict) else value
    return write_settings(site.folder / "lector.toml", **defaults)


class Running:
    """Leaving the block kills what still runs."""

    def __init__(self, config, *arguments, command="run", **options):
        self._log = tempfile.NamedTemporaryFile(dir=config.parent, suffix=".log")  # noqa: SIM115
        call = [LECTOR, command, "--config", config, *arguments]
        self.process = subprocess.Popen(call, stderr=self._log, **options)

    def __enter__(self):
        return self

    def __exit__(self, failed, *_):
        self.kill()
        if failed:
            print(self.output()[-5000:])
        self._log.close()

    def output(self):
        return Path(self._log.name).read_text(encoding="utf-8")

    def logged(self, event):
        """The log's entries whose message starts like this."""
        lines = [line for line in self.output().splitlines(keepends=True) if line.endswith("}\n")]
        return [entry for entry in map(json.loads, lines) if entry["event"].startswith(event)]

    def wait_for(self, condition, timeout_s=120):
        def met():
            assert self.process.poll() is None, "the service has ended"
            return condition()

        return wait_for(met, timeout_s)

    def stop(self):
        """Sends SIGTERM, and returns the exit status."""
        self.process.send_signal(signal.SIGTERM)
        return self.process.wait(30)

    def kill(self):
        """Sends SIGKILL, and returns the exit status."""
        self.process.kill()
        return self.process.wait()
