"""Defines a dialect, and the action that it finds in a statement."""

from collections.abc import Callable

from lector.adapters.parsed_records import MaterialChanged
from lector.adapters.xapi.settings import ReaderSettings
from lector.adapters.xapi.statement import Statement
from lector.scoring.reading.events import Material

Action = tuple[int, Material | None, int | None, int | None, int | None]
"""Operation, material, page left, page shown and duration, as in Event. A plain tuple is the cheapest."""

Dialect = Callable[[Statement, bytes, ReaderSettings], Action | MaterialChanged | None]
"""Given a statement and its JSON. Returns None if it is not this dialect's, and raises InvalidStatement
if it is but lacks something. OTHER claims a material's statement that is not about reading."""
