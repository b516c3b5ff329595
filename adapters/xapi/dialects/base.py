"""What a dialect makes of a statement."""

from collections.abc import Callable

from lector.adapters.parsed_records import MaterialChanged
from lector.adapters.xapi.settings import ReaderSettings
from lector.adapters.xapi.statement import Statement
from lector.scoring.reading.events import Material

Action = tuple[int, Material | None, int | None, int | None, int | None]
"""Operation, material, page left, page shown and duration, as in Event. A plain tuple is the cheapest."""

Dialect = Callable[[Statement, bytes, ReaderSettings], Action | MaterialChanged | None]
"""Given a statement and its JSON. Returns None if it is not this dialect's, and raises Unusable if it is
but lacks something. OTHER claims a statement that belongs to a material without being about reading."""
