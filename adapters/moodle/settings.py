"""The `[moodle]` group of settings."""

from typing import Self
from urllib.parse import urlsplit

from pydantic import Field, SecretStr, field_validator, model_validator

from lector.scoring.settings_base import SettingsGroup


class MoodleSettings(SettingsGroup):
    """A Moodle site whose courses are followed."""

    url: str | None = Field(
        default=None, description="The site's address, such as https://moodle.example.org."
    )
    token: SecretStr | None = Field(default=None, description="A web service token.")
    courses: tuple[int, ...] = Field(
        default=(),
        description="Ids of the courses to follow; with no courses and no categories, all are followed.",
    )
    categories: tuple[int, ...] = Field(
        default=(),
        description="Ids of the categories whose courses are followed, with those of their subcategories.",
    )
    student_roles: tuple[str, ...] = Field(
        default=("student",), description="Short names of the roles that make a member a student."
    )
    teacher_roles: tuple[str, ...] = Field(
        default=("editingteacher", "teacher", "manager"),
        description="Short names of the roles whose reading is left out, unless they are students too.",
    )
    non_editing_roles: tuple[str, ...] = Field(
        default=("teacher",),
        description="Those of the teacher roles that may not change a course, and are kept to their groups.",
    )
    assume_unrestricted: bool = Field(
        default=False,
        description="Let the reader show decks whose availability rules the token cannot see; "
        "only for a site that does not use restricted access.",
    )
    requests_per_s: float = Field(
        default=10, gt=0, description="The most requests sent to Moodle in a second."
    )
    timeout_s: float = Field(default=60, gt=0, description="Seconds to wait for Moodle to answer.")
    idle_refresh_s: float = Field(
        default=21_600,
        ge=0,
        description="Seconds between scans of a course whose pages in Lector nobody has open.",
    )
    roster_refresh_s: float = Field(
        default=3600, ge=0, description="Seconds between fetches of a course's roster."
    )
    grades: bool = Field(default=True, description="Whether course totals, marks and deadlines are fetched.")
    grades_refresh_s: float = Field(
        default=86_400, ge=0, description="Seconds between fetches of a course's grades."
    )

    @field_validator("url")
    @classmethod
    def _site_address(cls, url: str | None) -> str | None:
        if not url:
            return None
        parts = urlsplit(url.strip())
        if parts.scheme not in ("http", "https") or not parts.hostname or "@" in parts.netloc or parts.query:
            raise ValueError("must be the site's address alone, such as https://moodle.example.org")
        path = parts.path.removesuffix("/webservice/rest/server.php").rstrip("/")
        return f"{parts.scheme}://{parts.netloc}{path}"

    @model_validator(mode="after")
    def _url_for_courses(self) -> Self:
        if not self.url and (self.courses or self.categories):
            raise ValueError("`url` is needed to follow courses or categories")
        return self
