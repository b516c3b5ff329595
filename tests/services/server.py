"""What every test server shares: a folder, a loopback port and a child process."""

import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from tests.services.install import program, require_marker

LOOPBACK = "127.0.0.1"
_given_ports = set()


def free_port():
    while True:
        with socket.create_server((LOOPBACK, 0)) as probe:
            port = probe.getsockname()[1]
        if port not in _given_ports:
            _given_ports.add(port)
            return port


def wait_for(condition, timeout_s=60, what="the condition"):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout_s} s for {what}")
        time.sleep(0.05)
    return value


def children(pid):
    """The ids of a process's children."""
    found = []
    for path in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):  # A thread may end meanwhile.
            found += map(int, path.read_text().split())
    return found


def self_signed(folder):
    """Writes a certificate for the loopback address, which is its own authority. Returns it and its key."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    request = f"req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:{LOOPBACK}".split()
    command = [program("openssl", "OpenSSL"), *request, "-out", certificate, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key


class Server:
    """`with Server() as server` starts it, and removes it at the end. Port and data outlive a restart.

    A constructor raises `install.Missing` where the server cannot run.
    """

    stop_signal = signal.SIGTERM

    def __init__(self):
        require_marker()
        self.port = free_port()
        self.folder = Path(tempfile.mkdtemp(prefix=f"lector-{type(self).__name__.lower()}-"))
        self.log = self.folder / "server.log"
        self._process = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_):
        self.close()

    def start(self):
        """Returns once the server answers. Harmless if it runs already."""
        if self._process is None:
            self._process = self._launch()
            wait_for(self._alive_and_ready, 180, type(self).__name__)

    def stop(self, *, kill=False):
        if self._process is not None:
            self._process.send_signal(signal.SIGKILL if kill else self.stop_signal)
            try:
                self._process.wait(60)
            finally:
                self._process.kill()
                self._process = None

    @property
    def pid(self):
        return self._process.pid

    def restart(self):
        self.stop()
        self.start()

    def close(self):
        self.stop(kill=True)
        shutil.rmtree(self.folder, ignore_errors=True)

    def _launch(self):
        raise NotImplementedError

    def _ready(self):
        with socket.socket() as probe:
            return probe.connect_ex((LOOPBACK, self.port)) == 0

    def _alive_and_ready(self):
        if self._process.poll() is not None:
            raise RuntimeError(f"{type(self).__name__} ended:\n{self.log.read_text()[-3000:]}")
        return self._ready()

    def _spawn(self, *command, **options):
        with self.log.open("wb") as log:
            return subprocess.Popen(
                command, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **options
            )
