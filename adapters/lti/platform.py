"""Describes a platform on which the tool is registered, and names its courses and learners."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote

from lector.adapters.xapi import agents

LearnerName = Literal["id", "username", "email"]

_ORIGIN = re.compile(r"(https?://[a-z0-9._-]+(?::[0-9]+)?)(?:[/?#]|\Z)")


def origin(url: str) -> str:
    """Return an address's scheme, host and port, fit for a header, or "" if it is no web address."""
    found = _ORIGIN.match(url.lower())
    return found[1] if found else ""


@dataclass(frozen=True, slots=True)
class Platform:
    """One registration: an issuer, and the client id that it gave the tool."""

    issuer: str
    client_id: str
    deployment_ids: Sequence[str]
    """Empty where the registration named none. Every deployment of the client may then launch."""
    keyset_url: str
    authentication_url: str
    token_url: str
    origin: str
    """The site from which it was registered."""
    is_moodle: bool
    """It has shown that it is the Moodle at the issuer's address."""
    number: int
    """The store's number for it, or 0 for the platform in the settings."""
    learner_name: LearnerName = "id"
    fills_history: bool = True
    """The tool itself has the custom parameter `history`. Otherwise a teacher could type one."""

    def has_issuer(self, issuer: str) -> bool:
        return self.issuer.rstrip("/").lower() == issuer.rstrip("/").lower()

    @property
    def home_page(self) -> str:
        """The home page of its learners' accounts. Anybody can claim an issuer, and schools may share one."""
        site = self.issuer.rstrip("/")
        return site if self._speaks_for_issuer else f"{site}/lti/{quote(self.client_id, safe='')}"

    def course_id(self, deployment: str, context: str) -> str:
        if self._speaks_for_issuer:
            return f"{self.home_page}/course/view.php?id={context}"
        return f"{self.home_page}/{quote(deployment, safe='')}/{quote(context, safe='')}"

    def learner(self, user_id: str, username: str, email: str) -> str:
        """Return a person's identifier. Raises InvalidAgent if the name that it needs is missing."""
        if self.learner_name == "email":
            return agents.mbox(email)
        return agents.account(self.home_page, username if self.learner_name == "username" else user_id)

    @property
    def _speaks_for_issuer(self) -> bool:
        return self.is_moodle or self.number == 0
