"""Each third-level heading of the troubleshooting page quotes a message, with … for the parts that vary."""

import ast
import re

import pytest

from tests.manual.names import ROOT

HEADINGS = re.findall("^### (.*)", (ROOT / "docs/troubleshooting.md").read_text(), re.M)


@pytest.fixture(scope="module")
def strings():
    """The source's strings, with … for each field of an f-string."""
    found = []
    for path in (path for top in ("scoring", "adapters", "connector") for path in (ROOT / top).rglob("*.py")):
        nodes = list(ast.walk(ast.parse(path.read_text())))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        for node in set(nodes) - docstrings:
            if isinstance(node, ast.JoinedStr):
                found.append(
                    "".join(one.value if isinstance(one, ast.Constant) else "…" for one in node.values)
                )
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                found.append(node.value)
    return found


@pytest.mark.parametrize("heading", HEADINGS)
def test_a_heading_quotes_a_message_of_the_source(heading, strings):
    quotes = [quote.strip(" …") for _, quote in re.findall(r"(`+)(.+?)\1(?!`)", heading)]
    assert quotes and all(quotes)
    for quote in quotes:
        pattern = re.compile(".*".join(map(re.escape, quote.split("…"))), re.S)
        assert any(map(pattern.search, strings)), quote
