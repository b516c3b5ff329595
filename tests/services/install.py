"""Installs the servers that the tests run, once, into a cache folder outside the checkout.

    python -m tests.services.install [NAME...]

The folder is $TEST_SERVERS_CACHE, or else lector-tests in the user's cache folder.
"""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

CACHE = Path(
    os.environ.get("TEST_SERVERS_CACHE")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lector-tests"
).resolve()

KAFKA_VERSION = "4.1.0"
RALPH_VERSION = "5.1.0"
LEARNING_LOCKER_VERSION = "7.8.0"
AXE_VERSION = "4.14.1"
PUPPETEER_VERSION = "24.43.1"

POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.example</groupId><artifactId>broker</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>{KAFKA_VERSION}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version>
    </dependency>
  </dependencies>
</project>
"""


class Missing(Exception):
    """A server cannot run on this machine. The message names what it needs."""


# The test that is running, if it lacks the `server` marker.
unmarked_test = None


def require_marker():
    assert not unmarked_test, f"{unmarked_test} needs a server or a tool: mark it with `pytest.mark.server`"


def program(name, description):
    if not (path := shutil.which(name)):
        raise Missing(f"needs {description} (`{name}` is not on PATH)")
    return path


def installed(name):
    """Returns the folder that a server was installed in, or raises Missing."""
    require_marker()
    folder = _folder(name)
    if not (folder / "installed").exists():
        raise Missing(
            f"needs {name}: `python -m tests.services.install` installs it, given {SERVERS[name][1]}"
        )
    return folder


def _folder(name):
    return CACHE / f"{name}-{SERVERS[name][0]}"


def _run(folder, *command):
    subprocess.run(
        command, cwd=folder, check=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )


def _kafka(folder):
    maven = program("mvn", "Maven")
    (folder / "pom.xml").write_text(POM)
    _run(folder, maven, "-q", "-B", "dependency:copy-dependencies", "-DoutputDirectory=libs")


def _mongodb(folder):
    if mongod := shutil.which("mongod"):
        (folder / "env/bin").mkdir(parents=True)
        (folder / "env/bin/mongod").symlink_to(mongod)
        return
    micromamba = program("micromamba", "MongoDB, or micromamba to install it")
    _run(folder, micromamba, "create", "-q", "-y", "-p", folder / "env", "-c", "conda-forge", "mongodb")


def _deploy_tools(folder):
    create = [program("micromamba", "micromamba"), "create", "-q", "-y", "-p", folder / "env"]
    _run(folder, *create, "-c", "conda-forge", "docker-compose")
    # Unpacked only: installing Debian's package would start a Prometheus server.
    _run(folder, program("apt-get", "Debian's apt-get"), "download", "prometheus")
    _run(folder, "dpkg-deb", "--extract", *folder.glob("prometheus*.deb"), "prometheus")
    (folder / "env/bin/promtool").symlink_to(folder / "prometheus/usr/bin/promtool")


def _ralph(folder):
    uv = [sys.executable, "-m", "uv"]
    _run(folder, *uv, "venv", "--python", sys.executable, "env")
    ralph = f"ralph-malph[lrs,cli,backend-mongo]=={RALPH_VERSION}"
    _run(folder, *uv, "pip", "install", "--compile-bytecode", "--python", "env/bin/python", ralph, "requests")


def _npm_install(folder, *packages):
    (folder / "package.json").write_text('{"private": true}')
    _run(folder, program("npm", "Node"), "install", "--ignore-scripts", "--no-audit", "--no-fund", *packages)


def _learning_locker(folder):
    server = f"@learninglocker/xapi-statements@{LEARNING_LOCKER_VERSION}"
    _npm_install(folder, server, "@learninglocker/xapi-validation@4")


def _axe(folder):
    _npm_install(folder, f"axe-core@{AXE_VERSION}")


def _puppeteer(folder):
    _npm_install(folder, f"puppeteer-core@{PUPPETEER_VERSION}")


# name: version, what installing it takes, how
SERVERS = {
    "kafka": (KAFKA_VERSION, "Java 17 and Maven", _kafka),
    "mongodb": ("any", "mongod or micromamba on PATH", _mongodb),
    "deploy-tools": ("any", "micromamba and apt-get", _deploy_tools),
    "ralph": (RALPH_VERSION, "uv", _ralph),
    "learning-locker": (LEARNING_LOCKER_VERSION, "Node and npm", _learning_locker),
    "axe": (AXE_VERSION, "Node and npm", _axe),
    "puppeteer": (PUPPETEER_VERSION, "Node and npm", _puppeteer),
}


def install(name):
    """Installs a server unless it is there already. Returns whether it is there now."""
    folder = _folder(name)
    with FileLock(f"{folder}.lock"):
        if (folder / "installed").exists():
            return True
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        print(f"Installing {name} in {folder}", file=sys.stderr)
        try:
            SERVERS[name][2](folder)
        except (Missing, subprocess.CalledProcessError) as error:
            output = getattr(error, "output", "")[-2000:]
            print(f"{output}{name} was not installed, so its tests will skip: {error}", file=sys.stderr)
            return False
        (folder / "installed").touch()
        return True


def main():
    CACHE.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor() as pool:
        complete = all(list(pool.map(install, sys.argv[1:] or SERVERS)))
    return 1 if os.environ.get("CI") == "true" and not complete else 0


if __name__ == "__main__":
    sys.exit(main())
