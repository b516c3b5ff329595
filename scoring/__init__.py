"""Pure computing: slides to a matrix, events to times, analyses.

Internal: the public surface is `lector.connector.library`.
"""

__all__: list[str] = []
