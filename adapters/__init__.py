"""One module or subpackage per outside format or system.

Internal: the public surface is `lector.connector.library`.
"""

__all__: list[str] = []
