"""An installation of Lector, driven only by its command, HTTP and plain SQL."""

import gc
import gzip
import io
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import chdir, closing, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import httpx
import psycopg

from lector.connector.cli.main import main
from tests.services.server import LOOPBACK, free_port, wait_for

# Stands for the site's folder in a dump.
FOLDER = "@SITE@"


class Site:
    """A copy of a release's `site` folder with an empty store: SQLite, or one in `postgres`."""

    # Python code that a server's process runs before the command.
    prelude = ""

    def __init__(self, files, folder, postgres=None):
        self.folder = Path(shutil.copytree(files, folder)).resolve()
        self.postgres = postgres
        self.db = postgres.new_database().replace("+psycopg", "") if postgres else str(folder / "lector.db")

    def lector(self, *arguments, **variables):
        """Run a command in this process, and return its standard output. The command must succeed."""
        out, err, status, thresholds = io.StringIO(), io.StringIO(), 0, gc.get_threshold()
        with (
            chdir(self.folder),
            patch.dict(os.environ, self._environment(variables), clear=True),
            patch.object(sys, "argv", ["lector", *arguments]),
            redirect_stdout(out),
            redirect_stderr(err),
        ):
            try:
                main()
            except SystemExit as end:
                status = end.code
            finally:
                gc.set_threshold(*thresholds)
        assert not status, f"lector {' '.join(arguments)}: {err.getvalue()}"
        return out.getvalue()

    def status(self):
        return json.loads(self.lector("status", "--json"))

    @contextmanager
    def running(self, *arguments, **variables):
        """Start `lector serve` or `lector run`, and yield the process once its probes answer."""
        server = Server(self.folder / "server.log")
        ports = {"LECTOR_WEB__PORT": str(server.web_port), "LECTOR_SERVICE__PORT": str(server.service_port)}
        code = f"{self.prelude}\nfrom lector.connector.cli.main import main\nmain()"
        with server.log.open("wb") as log:
            server.process = subprocess.Popen(
                [sys.executable, "-c", code, *arguments],
                cwd=self.folder,
                env=self._environment(ports | variables),
                stdout=log,
                stderr=log,
            )
        try:
            server.wait_for(server.is_listening, "the probes")
            yield server
        finally:
            server.stop()
        assert server.process.returncode == 0, server.log.read_text()

    def query(self, sql):
        with self._connection() as db:
            return db.execute(sql).fetchall()

    def columns(self):
        """The names of each table's columns."""
        tables = (
            "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
            if self.postgres
            else "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"
        )
        with self._connection() as db:
            return {
                table: [column[0] for column in db.execute(f'SELECT * FROM "{table}"').description]
                for (table,) in db.execute(tables).fetchall()
                if table != "alembic_version"
            }

    def rows(self, columns):
        """These columns of every row, as a set for each table."""
        found = {}
        for table, names in columns.items():
            # Qualified, since SQLite takes a lone quoted name that it does not know for a string.
            selected = ", ".join(f'"{table}"."{name}"' for name in names)
            found[table] = set(map(repr, self.query(f'SELECT {selected} FROM "{table}"')))
        return found

    def dump(self, path):
        if self.postgres:
            command = [self.postgres.programs / "pg_dump", "--inserts", "--no-owner", self.db]
            lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
            # Comments, psql's own commands and session settings depend on the version of pg_dump.
            lines = [line for line in lines if not re.match(r"--( |$)|\\|SET |$", line)]
        else:
            with self._connection() as db:
                lines = list(db.iterdump())
        sql = "\n".join(lines).replace(str(self.folder), FOLDER)
        assert str(self.folder).encode().hex() not in sql.lower(), "a binary value holds the folder's path"
        path.write_bytes(gzip.compress(sql.encode(), mtime=0))

    def restore(self, path):
        sql = gzip.decompress(path.read_bytes()).decode().replace(FOLDER, str(self.folder))
        with self._connection() as db:
            (db.execute if self.postgres else db.executescript)(sql)
        return self

    def _connection(self):
        return psycopg.connect(self.db) if self.postgres else closing(sqlite3.connect(self.db))

    def _environment(self, variables):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("LECTOR_")}
        own = {"LECTOR_DB": self.db, "LECTOR_CACHE_DIR": str(self.folder / "cache")}
        return inherited | own | variables


class Server:
    """The process of `lector serve` or `lector run`."""

    def __init__(self, log):
        self.log, self.process = log, None
        self.web_port, self.service_port = free_port(), free_port()
        self._client = httpx.Client(trust_env=False, timeout=60)

    def request(self, method, path, *, session=None, token=None, **options):
        headers = {"Cookie": session} if session else {"Authorization": f"Bearer {token}"} if token else {}
        self._client.cookies.clear()
        url = f"http://{LOOPBACK}:{self.web_port}{path}"
        return self._client.request(method, url, headers=headers, **options)

    def probe(self, path):
        return self._client.get(f"http://{LOOPBACK}:{self.service_port}{path}")

    def is_listening(self):
        try:
            return self.probe("/healthz").is_success
        except httpx.TransportError:
            return False

    def wait_for(self, condition, what):
        def alive_and_met():
            assert self.process.poll() is None, self.log.read_text()
            return condition()

        try:
            return wait_for(alive_and_met, what=what)
        except TimeoutError as error:
            error.add_note(self.log.read_text())
            raise

    def stop(self):
        self._client.close()
        self.process.terminate()
        try:
            self.process.wait(60)
        finally:
            self.process.kill()
