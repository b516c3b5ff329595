"""The base of every group of settings."""

from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BaseModel, ConfigDict


class SettingsGroup(BaseModel):
    """Frozen settings that refuse unknown names and keep given values, secrets too, out of errors."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True, allow_inf_nan=False)


def _zone(name: str) -> str:
    try:
        return ZoneInfo(name).key
    except (KeyError, ValueError, OSError) as error:
        raise ValueError("must be an IANA time zone, such as Asia/Tokyo") from error


Zone = Annotated[str, AfterValidator(_zone)]
