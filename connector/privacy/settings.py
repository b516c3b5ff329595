"""How long personal data is kept."""

from pydantic import Field

from lector.scoring.options import Options

_CENTURY = 36_500


class RetentionSettings(Options):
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
