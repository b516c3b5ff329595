"""Two real LRSs: Ralph on MongoDB, and Learning Locker's statement service in memory."""

import json
import os
import signal
import subprocess
from pathlib import Path

import httpx

from lector.adapters.lrs.settings import LrsSettings
from tests.services.install import installed, program
from tests.services.server import LOOPBACK, Server, wait_for

HERE = Path(__file__).parent


class Lrs(Server):
    """`statements()` reads everything back without the product's client; `clear()` empties the store."""

    username = "lector"
    password = "lrs-secret"
    path: str
    honours_voiding: bool

    @property
    def url(self):
        return f"http://{LOOPBACK}:{self.port}{self.path}"

    def settings(self, kind=LrsSettings, **more):
        return kind(**{"url": self.url, "username": self.username, "password": self.password, **more})

    def request(self, method, **options):
        return httpx.request(
            method,
            f"{self.url}/statements",
            auth=(self.username, self.password),
            headers={"X-Experience-API-Version": "1.0.3"},
            timeout=120,
            trust_env=False,
            verify=False,  # Plain HTTP: this only saves loading the authorities.
            **options,
        )

    def post(self, statements):
        for start in range(0, len(statements), 500):
            reply = self.request("POST", json=statements[start : start + 500])
            assert reply.is_success, reply.text


class MongoDb(Server):
    def __init__(self):
        self._mongod = installed("mongodb") / "env/bin/mongod"
        super().__init__()

    def _launch(self):
        options = ["--bind_ip", LOOPBACK, "--port", str(self.port), "--wiredTigerCacheSizeGB", "0.25"]
        return self._spawn(self._mongod, "--dbpath", self.folder, "--nounixsocket", "--quiet", *options)


class Ralph(Lrs):
    path = "/xAPI"
    honours_voiding = False

    def __init__(self):
        self._python = installed("ralph") / "env/bin/python"
        self._mongodb = MongoDb()
        self._uri = f"mongodb://{LOOPBACK}:{self._mongodb.port}/"
        super().__init__()

    def statements(self):
        """Read from MongoDB, since Ralph's paging loses rows."""
        return json.loads(self._in_mongodb("print(json.dumps([row['_source'] for row in rows.find()]))"))

    def clear(self):
        self._in_mongodb("rows.drop()")

    def close(self):
        super().close()
        self._mongodb.close()

    def _script(self, code):
        return subprocess.run(
            [self._python, "-c", code], check=True, stdout=subprocess.PIPE, text=True
        ).stdout

    def _in_mongodb(self, code):
        return self._script(
            f"import json, pymongo; rows = pymongo.MongoClient({self._uri!r}).lrs.rows; {code}"
        )

    def _launch(self):
        self._mongodb.start()
        hashed = self._script(
            f"import bcrypt as b; print(b.hashpw(b{self.password!r}, b.gensalt(4)).decode())"
        )
        agent = {"mbox": "mailto:lector@example.org"}
        user = {"username": self.username, "hash": hashed.strip(), "scopes": ["all"], "agent": agent}
        (self.folder / "auth.json").write_text(json.dumps([user]))
        environment = {
            "RALPH_APP_DIR": str(self.folder),
            "RALPH_AUTH_FILE": str(self.folder / "auth.json"),
            "RALPH_RUNSERVER_BACKEND": "mongo",
            "RALPH_BACKENDS__LRS__MONGO__CONNECTION_URI": self._uri,
            "RALPH_BACKENDS__LRS__MONGO__DEFAULT_DATABASE": "lrs",
            "RALPH_BACKENDS__LRS__MONGO__DEFAULT_COLLECTION": "rows",
        }
        # Ralph's own `runserver` would bind every interface.
        uvicorn = ["-m", "uvicorn", "ralph.api:app", "--host", LOOPBACK, "--port", str(self.port)]
        return self._spawn(self._python, *uvicorn, "--no-access-log", env=os.environ | environment)


class LearningLocker(Lrs):
    """It takes any credentials, and keeps its statements in memory: a restart empties it."""

    path = "/xAPI"
    honours_voiding = True

    def __init__(self):
        self._node, self._environment = _node()
        super().__init__()

    def statements(self):
        """As an LRS must, it leaves out the voided ones, and keeps those that void."""
        page = self.request("GET", params={"limit": 1_000_000, "ascending": "true"}).raise_for_status().json()
        assert not page["more"]
        return page["statements"]

    def clear(self):
        self._process.send_signal(signal.SIGUSR2)
        wait_for(lambda: not self.statements())

    def _launch(self):
        environment = {
            "EXPRESS_PORT": str(self.port),
            "MODELS_REPO": "memory",
            "STORAGE_REPO": "local",
            "AUTH_REPO": "test",
            "EVENTS_REPO": "test",
            "SERVICE_AWAIT_UPDATES": "true",
            "WINSTON_CLOUDWATCH_ENABLED": "false",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        return self._spawn(self._node, HERE / "learning_locker.js", env=self._environment | environment)


def _node():
    modules = installed("learning-locker") / "node_modules"
    return program("node", "Node"), os.environ | {"NODE_PATH": str(modules)}


def validation_warnings(statements):
    """What Learning Locker's validator holds against statements (dicts or JSON bytes); empty if nothing."""
    node, environment = _node()
    parsed = [statement if isinstance(statement, dict) else json.loads(statement) for statement in statements]
    command = [node, HERE / "validate.js"]
    result = subprocess.run(
        command, input=json.dumps(parsed), env=environment, check=True, stdout=subprocess.PIPE, text=True
    )
    return json.loads(result.stdout)
