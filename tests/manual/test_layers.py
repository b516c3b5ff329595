"""The rule on layers that import-linter cannot see, since a connection can be used without an import."""

import re

import pytest

from tests.manual.names import ROOT


@pytest.mark.parametrize("package", ["cli", "web", "service"])
def test_an_entry_layer_runs_no_sql_and_opens_no_write_transaction(package):
    lines = [
        f"{path.relative_to(ROOT)}:{number}: {line}"
        for path in (ROOT / "connector" / package).rglob("*.py")
        for number, line in enumerate(path.read_text().splitlines(), 1)
    ]
    assert lines
    assert [
        line for line in lines if re.search(r"\.execute\(|\.exec_driver_sql\(|\.scalar|store\.write\(", line)
    ] == []
