"""The errors whose messages are written for users."""


class LectorError(Exception):
    """Something failed. The message names the cause and, where there is one, the remedy."""


class UsageError(LectorError):
    """A call or a setting is wrong. The message says what would be valid."""
