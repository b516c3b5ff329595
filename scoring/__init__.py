"""Computes matrices from slides, reading times from events, and the analyses. It does no input or output.

This package is internal: the public surface is `lector.connector.library`.
"""

__all__: list[str] = []
