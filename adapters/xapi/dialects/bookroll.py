"""Parses BookRoll's statements as LEAF stores them. The verbs are unknown, so the operation decides."""

from lector.adapters.bookroll.event_log import action, marker_change
from lector.adapters.parsed_records import Action, MaterialChanged
from lector.adapters.xapi.settings import ReaderSettings
from lector.adapters.xapi.statement import Extensions, Statement
from lector.adapters.xapi.validation import by_last_segment, label, material


def read(statement: Statement, raw: bytes, settings: ReaderSettings) -> Action | MaterialChanged | None:
    if not statement.object.definition.extensions:
        return None
    fields = _flattened(statement.object.definition.extensions)
    if "operationname" not in fields:
        return None
    contents = material(
        label(fields.get("contentsid")) or statement.object.id,
        label(_flattened(statement.context.extensions).get("contextid")),
        label(fields.get("version")),
    )
    return action(label(fields["operationname"]), contents, fields.get("pageno"), settings)


def difficult_marker(statement: Statement) -> int:
    """Return 1 if a statement adds a "difficult" marker, -1 if it deletes one, and else 0."""
    fields = _flattened(statement.object.definition.extensions)
    return marker_change(label(fields.get("operationname")), label(fields.get("marker")))


def _flattened(extensions: Extensions | None) -> Extensions:
    """Merge the extensions with those that lie one level down."""
    outer = by_last_segment(extensions)
    return by_last_segment(*(value for value in outer.values() if isinstance(value, dict))) | outer
