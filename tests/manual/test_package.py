"""The package as users install it, in a new environment outside the checkout.

Its dependencies are borrowed from the environment of the tests, which spares installing torch again.
"""

import re
import shutil
import subprocess
import sys
import sysconfig

import httpx
import pytest

from tests.manual.names import ROOT
from tests.services.server import free_port

pytestmark = pytest.mark.slow

UV = [sys.executable, "-m", "uv", "--quiet"]


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of the files that git would take."""
    folder = tmp_path_factory.mktemp("source")
    for name in run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(ROOT / name, folder / name)
    author = ("-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false")
    for step in (("init", "-q"), ("add", "."), (*author, "commit", "-qm", "All")):
        run("git", *step, cwd=folder)
    return folder


@pytest.mark.parametrize(("kind", "method"), [("wheel", "lector"), ("git", "titles")])
def test_an_installed_package_runs_the_demo_and_serves_it(source, tmp_path, kind, method):
    python, lector = tmp_path / "venv/bin/python", tmp_path / "venv/bin/lector"
    run(*UV, "venv", "--python", sys.executable, tmp_path / "venv")
    wanted = f"git+{source.as_uri()}"
    if kind == "wheel":
        run(*UV, "build", "--out-dir", tmp_path / "dist", source)
        (wanted,) = tmp_path.glob("dist/*.whl")
    run(*UV, "pip", "install", "--python", python, "--no-deps", wanted)
    (packages,) = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    found = run(python, "-c", "import lector.connector.library as it; print(it.__file__)", cwd=tmp_path)
    assert found.startswith(str(packages))
    ours = {
        path.relative_to(source)
        for top in ("scoring", "adapters", "connector")
        for path in (source / top).rglob("*")
    }
    assert ours
    assert [path for path in ours if not (packages / "lector" / path).exists()] == []

    shown = run(lector, "demo", "--method", method, cwd=tmp_path)
    assert re.search("recursion", shown, re.I) and re.search("[ァ-ヺ]", shown) and "s01" in shown
    assert "urn:lector:verb:studied" in (tmp_path / "lector-demo/statements.jsonl").read_text()
    store = ("--db", tmp_path / "lector-demo/lector.db", "--port", str(free_port()))
    link = run(lector, "link", "--teacher", *store, cwd=tmp_path).strip()
    with subprocess.Popen(
        [lector, "serve", *store], cwd=tmp_path, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            assert any("Serving" in line for line in server.stderr)
            with httpx.Client(follow_redirects=True, trust_env=False, timeout=60) as browser:
                page = browser.get(link)
                assert "Is the class ready?" in page.text
                assert "s01" in browser.get(page.url.join("heat")).text
                assert browser.get(page.url.join("/static/page.css")).status_code == 200
        finally:
            server.terminate()
            server.communicate()
    assert server.returncode == 0
