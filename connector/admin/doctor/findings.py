"""The result of a check."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Finding:
    """One line of the report. `settings` are lines for the settings file that would fix the problem."""

    level: Literal["ok", "warning", "FAILED"]
    subject: str
    text: str
    settings: tuple[str, ...] = ()


def share(part: float, whole: float) -> str:
    return f"{part / whole:.1%}" if whole else "none"
