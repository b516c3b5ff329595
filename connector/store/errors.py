"""The store's error."""

from lector.scoring.errors import LectorError


class StoreError(LectorError):
    """The database failed or was busy, and the transaction was rolled back. Trying again is safe."""
