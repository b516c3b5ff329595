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
from lector.connector.store.schema.base import all_tables
from tests.connector.running import LECTOR, Running, write_settings
from tests.manual import names
from tests.manual.names import COMMANDS, ROOT, unknown_in
from tests.services.server import free_port

PAGES = {
    str(path.relative_to(ROOT)): path.read_text() for path in (ROOT / "README.md", *ROOT.glob("docs/**/*.md"))
}


def blocks(page, kinds):
    return re.findall(rf"^```({kinds})\n(.*?)^```", PAGES[page], re.M | re.S)


def code_of(page):
    """Return a page's code spans and the lines of its shell examples."""
    lines = (line for _, block in blocks(page, "sh|console") for line in block.splitlines())
    return [*re.findall("`([^`\n]+)`", PAGES[page]), *lines]


def in_code(pattern):
    return lambda page: [found[1] for code in code_of(page) if (found := re.search(pattern, code))]


def in_text(pattern):
    return lambda page: re.findall(pattern, PAGES[page])


def each(name, find):
    """Run a test on each thing that `find` gives for a page."""
    cases = [(page, one) for page in sorted(PAGES) for one in dict.fromkeys(find(page))]
    assert cases, f"the manual has no {name}"
    ids = [f"{page}: {one.partition(chr(10))[0][:60]}" for page, one in cases]
    return pytest.mark.parametrize(("page", name), cases, ids=ids)


def test_every_setting_command_metric_and_public_name_is_documented(tmp_path):
    assert re.findall(r"^\| `([\w.]+)` \|", PAGES["docs/settings.md"], re.M) == list(names.settings())
    commands = [f"`lector {' '.join(words)}" for words in COMMANDS if words]
    assert commands and library.__all__
    assert [command for command in commands if command not in PAGES["docs/commands.md"]] == []
    with open_store(str(tmp_path / "lector.db"), create=True) as store:
        assert set(re.findall(r"`(lector_\w+)`", PAGES["docs/operations.md"])) == names.metrics(store)
    assert [name for name in library.__all__ if f"`{name}" not in PAGES["docs/library.md"]] == []


def test_the_documented_defaults_are_the_real_ones():
    settings = names.settings()
    defaults = re.findall(r"^\| `([\w.]+)` \| `(.*?)` \|", PAGES["docs/settings.md"], re.M)
    assert defaults
    for name, default in defaults:
        real = settings[name].default
        real = getattr(real, "get_secret_value", lambda: real)()  # noqa: B023
        assert json.loads(default) == json.loads(json.dumps(real, default=str)), name


@each("call", in_code(r"(?:^|\$ |\$\(|bin/)lector ([a-z][^#|>)]*)"))
def test_a_call_has_real_commands_and_flags(page, call):
    assert unknown_in(re.sub(r"[][]", "", call).split()) == []


@each("setting", in_code(rf"^((?:{'|'.join(Settings.model_fields)})\.(?!jsonl|toml)[a-z_.]+)"))
def test_a_setting_exists(page, setting):
    assert setting in {*names.settings(), "model.paper", "decks."}


@each("variable", in_text(r"LECTOR_[A-Z_]+"))
def test_a_variable_exists(page, variable):
    assert variable in names.variables()


@each("path", in_code(r"^((?:scoring|adapters|connector|deploy|tests)/\S*)$"))
def test_a_path_exists(page, path):
    assert (ROOT / path).exists()


@each("benchmark", in_text(r"tests\.benchmarks\.(\w+)"))
def test_a_benchmark_exists(page, benchmark):
    assert (ROOT / f"tests/benchmarks/{benchmark}.py").is_file()


@each("link", in_text(r"\]\((?!http)([^)]*)\)"))
def test_a_link_leads_somewhere(page, link):
    target, _, anchor = link.partition("#")
    path = (ROOT / page).parent / target if target else ROOT / page
    assert path.is_file()
    if anchor:
        headings = re.findall("^#+ (.*)", path.read_text(), re.M)
        assert anchor in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]


def test_the_readme_links_to_every_page():
    assert {page for page in PAGES if f"({page})" not in PAGES["README.md"]} == {"README.md"}


@each("block", lambda page: [block for _, block in blocks(page, "toml")])
def test_a_toml_example_is_valid(page, block):
    given = tomllib.loads(block)
    assert given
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


@pytest.mark.slow
@pytest.mark.parametrize(
    "page", sorted({page for page in PAGES if blocks(page, "sh|python")} - NEED_A_SERVER)
)
def test_its_examples_run(page, demo, tmp_path):
    shutil.copytree(demo, tmp_path / demo.name)
    assert all(run_examples(page, tmp_path))


@pytest.mark.slow
def test_the_api_s_examples_run(demo, tmp_path):
    port, store = free_port(), shutil.copytree(demo, tmp_path / demo.name) / "lector.db"
    with Running(
        write_settings(tmp_path / "site.toml", db=store, web={"port": port}), command="serve"
    ) as service:
        service.wait_for(lambda: service.logged("Serving"))
        (output,) = run_examples("docs/api.md", tmp_path, SITE=f"http://127.0.0.1:{port}")
    assert "the class median" in output


def test_the_lrs_queries_run(demo, tmp_path, learning_locker, validate):
    lrs, lines = learning_locker, (demo / "statements.jsonl").read_text().splitlines()
    sent = [one for one in map(json.loads, lines) if one["actor"]["account"]["name"] == "s01"][:300]
    lrs.clear()
    lrs.post(sent)
    course = sent[0]["context"]["contextActivities"]["parent"][0]["id"]
    _, of_course, totals = run_examples(
        "docs/statements.md", tmp_path, LRS=lrs.url, LOGIN="a:b", COURSE=course
    )
    assert json.loads(of_course)["statements"]
    assert re.match("[1-9][0-9]* minutes", totals)
    examples = [code for _, code in blocks("docs/statements.md", "json")]
    assert examples and validate(examples) == []


def test_the_architecture_page_lists_every_table():
    section = PAGES["docs/architecture.md"].partition("## The tables")[2].partition("\n## ")[0]
    cells = re.findall(r"^\| (`.*?) \|", section, re.M)
    assert sorted(re.findall(r"`(\w+)`", " ".join(cells))) == sorted(all_tables().tables)
