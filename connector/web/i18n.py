"""Translates the pages' messages, durations and dates."""

import tomllib
from dataclasses import asdict, dataclass
from datetime import date, datetime
from functools import cache
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from fastapi import Request

from lector.scoring.risk.reasons import Reason

LANGUAGES = {"en": "English", "ja": "日本語"}
LANGUAGE_COOKIE = "lector-language"
_FOLDER = Path(__file__).with_name("templates") / "translations"


@cache
def catalogue(language: str) -> dict[str, str]:
    files = (tomllib.loads(path.read_text(encoding="utf-8")) for path in (_FOLDER / language).glob("*.toml"))
    groups = (group for file in files for group in file.items())
    return {f"{group}.{name}": text for group, texts in groups for name, text in texts.items()}


@dataclass(frozen=True, slots=True)
class Translator:
    """Formats text in one language. It returns plain text, which the templates escape."""

    language: str

    def __call__(self, key: str, /, **values: Any) -> str:
        """Return the message with this key. If `n` is 1, the key ending in `_one` is preferred."""
        texts = catalogue(self.language)
        return ((values.get("n") == 1 and texts.get(f"{key}_one")) or texts[key]).format(**values)

    def duration(self, seconds: float) -> str:
        if round(seconds) < 60:
            return self("time.seconds", n=round(seconds)) if not 0 < seconds < 1 else self("time.instant")
        minutes, rest = divmod(round(seconds), 60)
        if minutes < 10 and rest:
            return self("time.minutes_seconds", minutes=minutes, seconds=rest)
        hours, minutes = divmod(round(seconds / 60), 60)
        return self("time.hours", hours=hours, minutes=minutes) if hours else self("time.minutes", n=minutes)

    def reason(self, reason: Reason) -> str:
        """Put a reason of early warning into words."""
        return self(
            f"reason.{reason.kind}",
            **asdict(reason) | {"median": self.duration(reason.median_seconds or 0)},
            time=self.duration(reason.seconds or 0),
            class_median=f"{reason.median or 0:g}",
            n=next((n for n in (reason.files, reason.tasks, reason.count) if n is not None), None),
        )

    def minutes(self, seconds: float) -> str:
        """Format a duration as a bare number of minutes, for a table that names its unit."""
        if seconds < 3:
            return "<0.1" if seconds else "0"
        return f"{seconds / 60:.1f}" if seconds < 597 else f"{seconds / 60:,.0f}"

    def day(self, day: date, zone: str = "UTC") -> str:
        return self("time.day", day=day.astimezone(ZoneInfo(zone)) if isinstance(day, datetime) else day)

    def moment(self, moment: datetime, zone: str) -> str:
        return self("time.moment", day=moment.astimezone(ZoneInfo(zone)))


def translator_for(request: Request, launched: str = "") -> Translator:
    """Choose the language that the user picked, or else their language in Moodle, or else the browser's."""
    accepted = [part.strip()[:2].lower() for part in request.headers.get("accept-language", "").split(",")]
    wishes = (request.query_params.get("lang"), request.cookies.get(LANGUAGE_COOKIE), launched, *accepted)
    return Translator(next((wish for wish in wishes if wish and wish in LANGUAGES), "en"))
