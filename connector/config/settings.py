"""Every setting, in groups."""

import os
from pathlib import Path
from typing import Annotated, Literal, Self, get_args

from pydantic import AfterValidator, Field, SecretStr
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from lector.adapters.documents.limits import DeckLimits
from lector.adapters.kafka.settings import KafkaSettings
from lector.adapters.lrs.settings import LrsSinkSettings, LrsSourceSettings
from lector.adapters.lti.settings import LtiSettings
from lector.adapters.materials.settings import MaterialSettings
from lector.adapters.moodle.settings import MoodleSettings
from lector.adapters.xapi import agents
from lector.adapters.xapi.settings import ReaderSettings
from lector.connector.config.web import WebSettings
from lector.scoring.errors import UsageError
from lector.scoring.reading.rule import Rule
from lector.scoring.settings_base import SettingsGroup, Zone
from lector.scoring.topics.options import MethodName, ModelOptions

PREFIX = "LECTOR_"
NO_HOME_PAGE = "https://lms.invalid"


def _site(address: str) -> str:
    try:
        return agents.site(address)
    except agents.InvalidAgent as error:
        raise ValueError("must be an address, such as https://lms.example.org") from error


def _user_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "lector"


Site = Annotated[str, AfterValidator(_site)]


class LearnerSettings(SettingsGroup):
    """How several identifiers become one learner."""

    home_page: Site | None = Field(
        None,
        description="The home page of accounts that a CSV file names by id; by default the platform's.",
    )
    same_home_pages: dict[Site, Site] = Field(
        {}, description="Home pages whose accounts are those of another: `{ old = new }`."
    )
    aliases: Path | None = Field(None, description="A CSV file with the columns alias and learner.")


class StatementSettings(SettingsGroup):
    """The statements that we write."""

    file: Path | None = Field(None, description="A JSON Lines file that also gets our statements.")
    level: Literal["topic", "unit"] = Field(
        "topic", description="Report time by `topic` or by `unit`; a day that has begun keeps its level."
    )
    voiding: bool = Field(
        True, description="Void statements when a total falls; false for an LRS that cannot."
    )
    after_close_s: float = Field(5, ge=0, description="Seconds from a closing event until changes go out.")
    longest_wait_s: float = Field(900, ge=0, description="The age at which changes go out in any case.")
    annotations: bool = Field(False, description="Send a statement when an annotation is added or removed.")


class ServiceSettings(SettingsGroup):
    """How `lector run` is watched."""

    port: int | None = Field(
        None, ge=1, le=65535, description="The port of /healthz, /readyz and /metrics; without it, none."
    )
    host: str = Field("127.0.0.1", description="The address on which that port listens.")
    log_level: Literal["debug", "info", "warning", "error"] = Field(
        "info", description="The least level that is logged."
    )


class GradeSettings(SettingsGroup):
    """The site's grading scale."""

    best: float = Field(100, ge=0, description="The best score; below the pass mark where lower is better.")
    pass_mark: float | None = Field(
        None, gt=0, description="The worst passing score; by default 60% of best."
    )
    order: tuple[str, ...] = Field((), description="The site's own grades, from the best to the worst.")
    failing: tuple[str, ...] = Field((), description="The grades that fail, besides F and the like.")


class ActivitySettings(SettingsGroup):
    """Statements that are not about reading."""

    keep: bool | None = Field(
        None,
        description="Keep activity, hand-ins, marks and answers; by default, only in a new store.",
    )


class RiskSettings(SettingsGroup):
    """Early warning."""

    every_s: float = Field(3600, ge=1, description="Seconds between two scorings by the service.")
    statements: bool = Field(False, description="Write the service's scores to the sinks, as statements.")
    stale_after_s: float = Field(
        3 * 86_400, gt=0, description="Scores are unknown once the data ends this long ago."
    )
    contact_from: float = Field(
        0.5, gt=0, lt=1, description="The probability of failing from which a student is to be contacted."
    )
    contact_share: float = Field(
        0.15, ge=0, le=1, description="The share of a class to be contacted, where no local model is used."
    )
    models: tuple[Path, ...] = Field(
        (), description="Files from `lector risk train --out`, used beside the models in the store."
    )


_CENTURY = 36_500


class RetentionSettings(SettingsGroup):
    """Periods in days. Without one, nothing of that kind is deleted."""

    events_days: int | None = Field(
        None,
        ge=2,
        le=_CENTURY,
        description="Delete events after this many days. Their totals stay, and can no longer change.",
    )
    rejects_days: int | None = Field(
        None, ge=1, le=_CENTURY, description="Delete rejected records this many days after they came."
    )
    statements_days: int | None = Field(
        None, ge=1, le=_CENTURY, description="Keep only the id of a sent statement after this many days."
    )
    annotations_days: int | None = Field(
        None, ge=1, le=_CENTURY, description="Delete annotations this many days after their last change."
    )
    contacts_days: int | None = Field(
        None, ge=1, le=_CENTURY, description="Delete teachers' notes on students at this age."
    )
    activity_days: int | None = Field(
        None,
        ge=1,
        le=_CENTURY,
        description="Delete activity counts, hand-ins, marks and answers at this age.",
    )
    unused_days: int = Field(
        14,
        ge=1,
        le=_CENTURY,
        description="Days for which other statements wait for their course to be followed.",
    )

    @property
    def is_set(self) -> bool:
        """Whether a period is set, beside the one that always is."""
        return any(days for name, days in self if name != "unused_days")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX,
        env_nested_delimiter="__",
        env_ignore_empty=True,
        extra="forbid",
        frozen=True,
        hide_input_in_errors=True,
    )

    db: SecretStr = Field(SecretStr("lector.db"), description="A SQLite file, or a postgresql:// URL.")
    data_dir: Path = Field(Path("lector-data"), description="Where downloaded and uploaded decks are kept.")
    cache_dir: Path = Field(
        default_factory=_user_cache, description="Where encoded slides are kept; by default ~/.cache/lector."
    )
    time_zone: Zone = Field("UTC", description="The zone of courses that name none.")
    kafka: KafkaSettings = KafkaSettings()
    lrs: LrsSinkSettings = LrsSinkSettings()
    lrs_source: LrsSourceSettings = LrsSourceSettings()
    statements: StatementSettings = StatementSettings()
    materials: MaterialSettings = MaterialSettings()
    moodle: MoodleSettings = MoodleSettings()
    decks: DeckLimits = DeckLimits()
    model: ModelOptions = ModelOptions()
    readers: ReaderSettings = ReaderSettings()
    reading: Rule = Rule()
    learners: LearnerSettings = LearnerSettings()
    grades: GradeSettings = GradeSettings()

    activity: ActivitySettings = ActivitySettings()
    risk: RiskSettings = RiskSettings()
    retention: RetentionSettings = RetentionSettings()
    service: ServiceSettings = ServiceSettings()
    web: WebSettings = WebSettings()
    lti: LtiSettings = LtiSettings()

    @property
    def home_page(self) -> str:
        return self.learners.home_page or self.moodle.url or self.lti.issuer or NO_HOME_PAGE

    def database(self, given: str | None = None) -> str:
        """Return the store's location: `--db` if given, else the setting."""
        return given or self.db.get_secret_value()

    def with_method(self, method: str | None, *also_named: str) -> Self:
        """Return these settings under `--method`. The error for an unknown one also lists `also_named`."""
        if method is None:
            return self
        if method not in (methods := get_args(MethodName)):
            raise UsageError(f"--method: {method!r} is not one of {', '.join([*methods, *also_named])}.")
        return self.model_copy(update={"model": self.model.model_copy(update={"method": method})})

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings
