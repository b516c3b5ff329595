"""The settings of early warning."""

from pathlib import Path

from pydantic import Field

from lector.scoring.options import Options


class RiskSettings(Options):
    """Early warning."""

    every_s: float = Field(3600, ge=1, description="Seconds between two scorings by the service.")
    statements: bool = Field(False, description="Write the service's scores to the sinks, as statements.")
    stale_after_s: float = Field(
        3 * 86_400, gt=0, description="Scores are unknown once the data ends this long ago."
    )
    contact_from: float = Field(
        0.5, gt=0, lt=1, description="The probability of failing from which a student is to be contacted."
    )
    models: tuple[Path, ...] = Field(
        (), description="Files from `lector risk train --out`, used beside the models in the store."
    )
