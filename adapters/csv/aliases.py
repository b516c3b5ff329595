"""Parses the table that gives one learner's several identifiers."""

from pathlib import Path

from lector.adapters.csv.table import CsvRow, read_table
from lector.adapters.xapi.agents import InvalidAgent, parse
from lector.scoring.errors import LectorError

_COLUMNS = ("alias", "learner")
_Aliases = dict[str, tuple[str, int]]
"""For each alias: whom it stands for, and the line that says so."""


def read_aliases(path: Path, home_page: str, encoding: str = "utf-8") -> dict[str, str]:
    """Map each `alias` to its canonical identifier, by the column `learner`. No value is a key.

    Raises LectorError, by line number, for a row that cannot be read, a conflict or a cycle.
    """
    aliases: _Aliases = {}
    further: list[tuple[str, str, int]] = []
    for row in read_table(path, _COLUMNS, encoding=encoding, synonyms={"learner": ("userid",)}, ids=_COLUMNS):
        alias, learner = _identifiers(path, row, home_page)
        if alias in aliases:
            further.append((alias, learner, row.line))
        elif alias != learner:
            aliases[alias] = learner, row.line
    canonical = _resolved(path, aliases)
    for alias, learner, line in further:
        if learner != alias and canonical[alias] != canonical.get(learner, learner):
            raise LectorError(
                f"{path}, lines {aliases[alias][1]} and {line}: one alias names two learners. Remove one."
            )
    return canonical


def _identifiers(path: Path, row: CsvRow, home_page: str) -> tuple[str, str]:
    where = f"{path}, line {row.line}"
    if not (row["alias"] and row["learner"]):
        raise LectorError(f"{where}: {row.problem or 'both alias and learner must be given'}.")
    try:
        return parse(row["alias"], home_page), parse(row["learner"], home_page)
    except InvalidAgent as error:
        raise LectorError(f"{where}: {error}.") from None


def _resolved(path: Path, aliases: _Aliases) -> dict[str, str]:
    canonical: dict[str, str] = {}
    for alias in aliases:
        chain: dict[str, int] = {}
        name = alias
        while name in aliases and name not in canonical:
            if name in chain:
                lines = ", ".join(map(str, sorted(list(chain.values())[list(chain).index(name) :])))
                raise LectorError(f"{path}, lines {lines}: the aliases lead in a circle. Remove one.")
            chain[name] = aliases[name][1]
            name = aliases[name][0]
        canonical |= dict.fromkeys(chain, canonical.get(name, name))
    return canonical
