"""The error with which `access` refuses a request."""


class AccessDenied(Exception):
    """`reason` is the key of the message for the user, and `detail` is for the administrator."""

    def __init__(self, reason: str, detail: str = "") -> None:
        self.reason, self.detail = reason, detail
