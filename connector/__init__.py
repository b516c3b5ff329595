"""The service: settings, store, the four stages, command line and web pages.

Internal: the public surface is `lector.connector.library`.
"""

__all__: list[str] = []
