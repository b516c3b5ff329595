"""What a check says."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Finding:
    """`settings` are lines that would mend it, ready to be added to the settings file."""

    level: Literal["ok", "warning", "FAILED"]
    subject: str
    text: str
    settings: tuple[str, ...] = ()


def share(part: float, whole: float) -> str:
    return f"{part / whole:.1%}" if whole else "none"
