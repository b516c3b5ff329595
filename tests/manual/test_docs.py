"""The manual names only what exists, leaves out nothing, and its examples run."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest

from lector.adapters.materials.course_config import CourseDescription
from lector.connector import library
from lector.connector.config.settings import Settings
from lector.connector.store.migrate import open_store
from tests.connector.running import LECTOR, Running, write_settings
from tests.manual import names
from tests.manual.names import COMMANDS, ROOT, unknown_in
from tests.services.server import free_port

PAGES = {
    str(path.relative_to(ROOT)): path.read_text() for path in (ROOT / "README.md", *ROOT.glob("docs/**/*.md"))
}
every_page = pytest.mark.parametrize("page", sorted(PAGES))


def blocks(page, kinds):
    return re.findall(rf"^```({kinds})\n(.*?)^```", PAGES[page], re.M | re.S)


def test_every_setting_command_metric_and_public_name_is_documented(tmp_path):
    assert re.findall(r"^\| `([\w.]+)` \|", PAGES["docs/settings.md"], re.M) == list(names.settings())
    commands = [f"`lector {' '.join(words)}" for words in COMMANDS if words]
    assert [command for command in commands if command not in PAGES["docs/commands.md"]] == []
    with open_store(str(tmp_path / "lector.db"), create=True) as store:
        assert set(re.findall(r"`(lector_\w+)`", PAGES["docs/operations.md"])) == names.metrics(store)
    assert [name for name in library.__all__ if f"`{name}" not in PAGES["docs/library.md"]] == []


def test_the_documented_defaults_are_the_real_ones():
    settings = names.settings()
    for name, default in re.findall(r"^\| `([\w.]+)` \| `(.*?)` \|", PAGES["docs/settings.md"], re.M):
        real = settings[name].default
        real = getattr(real, "get_secret_value", lambda: real)()  # noqa: B023
        assert json.loads(default) == json.loads(json.dumps(real, default=str)), name


@every_page
def test_a_page_names_only_commands_settings_and_files_that_exist(page):
    text = PAGES[page]
    code = [
        *re.findall("`([^`\n]+)`", text),
        *(line for _, b in blocks(page, "sh|console") for line in b.splitlines()),
    ]
    calls = [
        found[1] for one in code if (found := re.search(r"(?:^|\$ |\$\(|bin/)lector ([a-z][^#|>)]*)", one))
    ]
    assert [word for call in calls for word in unknown_in(re.sub(r"[][]", "", call).split())] == []
    groups = "|".join(Settings.model_fields)
    settings = {found[0] for one in code if (found := re.match(rf"({groups})\.(?!jsonl|toml)[a-z_.]+", one))}
    assert settings <= {*names.settings(), "model.paper", "decks."}
    assert set(re.findall(r"LECTOR_[A-Z_]+", text)) <= names.variables()
    paths = [one for one in code if re.fullmatch(r"(scoring|adapters|connector|deploy|tests)/\S*", one)]
    paths += [f"tests/benchmarks/{name}.py" for name in re.findall(r"tests\.benchmarks\.(\w+)", text)]
    assert [path for path in paths if not (ROOT / path).exists()] == []


@every_page
def test_its_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        path = (ROOT / page).parent / target if target else ROOT / page
        assert path.is_file(), target
        if anchor:
            headings = re.findall("^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]
    assert page == "README.md" or f"({page})" in PAGES["README.md"]


@every_page
def test_its_settings_are_valid(page):
    for _, block in blocks(page, "toml"):
        given = tomllib.loads(block)
        if given.keys() <= Settings.model_fields.keys():
            Settings(**given | _with_token(given))
        else:
            CourseDescription.model_validate(given)


def _with_token(given):
    """A page may leave the token to a variable."""
    return {"moodle": {"token": "t"} | given["moodle"]} if "moodle" in given else {}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    subprocess.run([LECTOR, "demo"], cwd=folder, check=True, capture_output=True)
    return folder / "lector-demo"


def run_examples(page, folder, **variables):
    environment = os.environ | variables | {"PATH": f"{LECTOR.parent}{os.pathsep}{os.environ['PATH']}"}
    outputs = []
    for kind, code in blocks(page, "sh|python"):
        call = ["bash", "-ec", code] if kind == "sh" else [sys.executable, "-c", code]
        done = subprocess.run(call, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        outputs.append(done.stdout + done.stderr)
    return outputs


NEED_A_SERVER = {"docs/api.md", "docs/statements.md"}


@pytest.mark.parametrize(
    "page", sorted({page for page in PAGES if blocks(page, "sh|python")} - NEED_A_SERVER)
)
def test_its_examples_run(page, demo, tmp_path):
    shutil.copytree(demo, tmp_path / demo.name)
    assert all(run_examples(page, tmp_path))


def test_the_api_s_examples_run(demo, tmp_path):
    port, store = free_port(), shutil.copytree(demo, tmp_path / demo.name) / "lector.db"
    with Running(
        write_settings(tmp_path / "site.toml", db=store, web={"port": port}), command="serve"
    ) as service:
        service.wait_for(lambda: service.logged("Serving"))
        (output,) = run_examples("docs/api.md", tmp_path, SITE=f"http://127.0.0.1:{port}")
    assert "has read nothing" in output


def test_the_lrs_queries_run(demo, tmp_path, learning_locker, validate):
    lrs, sent = (
        learning_locker,
        [json.loads(line) for line in (demo / "statements.jsonl").read_text().splitlines()[:300]],
    )
    lrs.clear()
    lrs.post(sent)
    course = sent[0]["context"]["contextActivities"]["parent"][0]["id"]
    _, of_course, totals = run_examples(
        "docs/statements.md", tmp_path, LRS=lrs.url, LOGIN="a:b", COURSE=course
    )
    assert json.loads(of_course)["statements"]
    assert re.match("[1-9][0-9]* minutes", totals)
    assert validate([code for _, code in blocks("docs/statements.md", "json")]) == []
