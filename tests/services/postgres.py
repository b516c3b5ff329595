"""PostgreSQL, as the system's packages install it."""

import os
import shutil
import signal
import subprocess
import uuid
from pathlib import Path

import psycopg

from tests.services.install import program
from tests.services.server import LOOPBACK, Server, children


class Postgres(Server):
    """`durable=True` keeps fsync on, as a benchmark must. `programs` is the folder that holds pg_dump."""

    stop_signal = signal.SIGINT  # SIGTERM would wait for every client to leave.

    def __init__(self, *, durable=False):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        self.programs = (
            Path(debian[-1] if debian else program("initdb", "PostgreSQL's server")).resolve().parent
        )
        super().__init__()
        self._durable = durable
        self._account = {}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            self._account = {"user": "postgres", "group": "postgres", "extra_groups": []}
            shutil.chown(self.folder, "postgres")

    def new_database(self, like="template1"):
        """Returns the SQLAlchemy URL of a new database. It is empty, or a copy of one that nobody uses."""
        name = f"lector_{uuid.uuid4().hex[:12]}"
        with self._connect() as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {like.rpartition('/')[2]}")
        return f"postgresql+psycopg://lector@{LOOPBACK}:{self.port}/{name}"

    def drop_database(self, url):
        with self._connect() as connection:
            connection.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    def stop(self, *, kill=False):
        if kill and self._process:
            self._process.send_signal(signal.SIGQUIT)  # A crash that also ends the server's children.
        super().stop()

    def limit_files(self, size):
        """Until it restarts, the server cannot write past this many bytes of any file."""
        subprocess.run(["prlimit", f"--pid={self.pid}", f"--fsize={size}:"], check=True, **self._account)
        for pid in children(self.pid):  # Some may have ended meanwhile.
            subprocess.run(["prlimit", f"--pid={pid}", f"--fsize={size}:"], **self._account)

    def _launch(self):
        data = self.folder / "data"
        if not data.exists():
            options = ["--username=lector", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync"]
            command = [self.programs / "initdb", *options, data]
            subprocess.run(command, cwd=self.folder, check=True, capture_output=True, **self._account)
        options = ["-h", LOOPBACK, "-p", str(self.port), "-k", "", "-c", f"fsync={self._durable}"]
        return self._spawn(self.programs / "postgres", "-D", data, *options, **self._account)

    def _connect(self):
        return psycopg.connect(
            host=LOOPBACK, port=self.port, user="lector", dbname="postgres", autocommit=True
        )

    def _ready(self):
        try:
            self._connect().close()
        except psycopg.OperationalError:
            return False
        return True
