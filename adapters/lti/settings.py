"""The `[lti]` group of settings."""

from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from lector.adapters.lti.platform import LearnerName, Platform, origin
from lector.scoring.settings_base import SettingsGroup


def _address(text: str) -> str:
    parts = urlsplit(text := text.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc or " " in text:
        raise ValueError("must be an address, such as https://moodle.example.org")
    return text


def _site(text: str) -> str:
    if not (site := origin(text.strip())):
        raise ValueError("must be a site's address, such as https://canvas.example.org")
    return site


def _id(value: object) -> object:
    """Accept a number as an id, since people write Moodle's deployment id without quotes."""
    return str(value).strip() if type(value) in (int, str) else value


WebUrl = Annotated[str, AfterValidator(_address)]
_Id = Annotated[str, BeforeValidator(_id), Field(min_length=1)]


class LtiSettings(SettingsGroup):
    """A platform that is registered by hand, as Moodle's "Tool configuration details" give it."""

    platform_id: WebUrl | None = Field(None, description="The platform's id (its issuer): Moodle's address.")
    client_id: _Id | None = Field(None, description="The client id that the platform gave the tool.")
    deployment_id: _Id | None = Field(None, description="The deployment id that the platform gave the tool.")
    keyset_url: WebUrl | None = Field(
        None, description="The platform's public keys; by default Moodle's /mod/lti/certs.php."
    )
    authentication_url: WebUrl | None = Field(
        None, description="The platform's authentication request URL; by default Moodle's /mod/lti/auth.php."
    )
    token_url: WebUrl | None = Field(
        None, description="The platform's access token URL; by default Moodle's /mod/lti/token.php."
    )
    frame_origins: tuple[Annotated[str, AfterValidator(_site)], ...] = Field(
        (), description="Further sites that may show the pages in a frame, such as a portal around Moodle."
    )
    learner: LearnerName = Field(
        "id", description="What Moodle's log store names learners by; the reader then does the same."
    )
    trust_history: bool = Field(
        False, description="The tool that was registered by hand has the custom parameter `history`."
    )
    set_up_courses: bool = Field(
        True, description="Set a course up at a teacher's first launch; false admits only listed courses."
    )

    @model_validator(mode="after")
    def _all_or_none(self) -> Self:
        needed = (self.platform_id, self.client_id, self.deployment_id)
        if any(needed) and not all(needed):
            raise ValueError("`platform_id`, `client_id` and `deployment_id` are needed together")
        return self

    @property
    def issuer(self) -> str:
        return (self.platform_id or "").rstrip("/")

    @property
    def keys_at(self) -> str:
        return self.keyset_url or f"{self.issuer}/mod/lti/certs.php"

    @property
    def login_at(self) -> str:
        return self.authentication_url or f"{self.issuer}/mod/lti/auth.php"

    @property
    def platform(self) -> Platform | None:
        if not (self.client_id and self.deployment_id):
            return None
        return Platform(
            issuer=self.issuer,
            client_id=self.client_id,
            deployment_ids=(self.deployment_id,),
            keyset_url=self.keys_at,
            authentication_url=self.login_at,
            token_url=self.token_url or f"{self.issuer}/mod/lti/token.php",
            origin=origin(self.issuer),
            is_moodle=self.login_at == f"{self.issuer}/mod/lti/auth.php",
            number=0,
            learner_name=self.learner,
            fills_history=self.trust_history,
        )
