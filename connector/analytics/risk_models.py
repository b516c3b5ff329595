"""Stores risk models, finds the one that fits a course, and applies it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
from sqlalchemy import Connection, select

from lector.connector.config.settings import RiskSettings
from lector.connector.store.database import now_us, upsert
from lector.connector.store.launched_courses import ancestor_ids
from lector.connector.store.queries.courses import StoredCourse
from lector.connector.store.schema.analytics import risk_models
from lector.scoring.errors import LectorError
from lector.scoring.risk.features import features
from lector.scoring.risk.model import RiskModel, decode_model, default_model, predict, weight_in_use
from lector.scoring.risk.reading_models import reading_features, score_by_reading
from lector.scoring.risk.scores import Score, score_by_default, score_by_prediction
from lector.scoring.risk.snapshot import ClassSnapshot

FEWEST_STUDENTS = 10
_LEAST_OVERLAP = {"lector-risk-1": 0.25, "lector-risk-2": 0.5}
"""By the model's format. The release that wrote the first one found twice as many topics in a course."""
_MOST_BYTES = 20_000_000

Unused = Literal["chance", "overlap", "few_students"]


@dataclass(frozen=True, slots=True)
class ModelUse:
    """The model from `course` knows `topics` topics, of which this offering has `shared`.

    `unused` says why it gave no probabilities: it was no better than chance in that week, too little of
    its weight lies on topics that this class has read, or the class is too small to standardise within.
    """

    course: str
    week: int
    topics: int
    shared: int
    unused: Unused | None


def save_model(db: Connection, course: int, model: RiskModel) -> None:
    upsert(db, risk_models, course=course, model=msgspec.json.encode(model), trained_us=now_us(db))


def read_model(path: Path) -> RiskModel:
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise LectorError(f"{path} is larger than any model ({_MOST_BYTES:,} bytes)")
        return decode_model(path.read_bytes(), str(path))
    except OSError as error:
        raise LectorError(f"cannot read the model {path}: {error.strerror}") from None


def fitting_model(
    db: Connection, course: StoredCourse, keys: Sequence[str], files: Sequence[Path]
) -> RiskModel | None:
    """Pick a model with enough of its topics in the course.

    The nearest course that it was copied from comes first, then any other offering, overlap and recency.
    """
    stored = db.scalars(select(risk_models.c.model).order_by(risk_models.c.trained_us.desc()))
    models = [*map(read_model, files), *(decode_model(one, "a model in the store") for one in stored)]

    def overlap(model: RiskModel) -> float:
        return len(set(model.topics).intersection(keys)) / len(model.topics) if model.topics else not keys

    fitting = [model for model in models if overlap(model) >= _LEAST_OVERLAP[model.format]]
    nearness = {iri: rank for rank, iri in enumerate(reversed(ancestor_ids(db, course.number)), 1)}
    return max(
        fitting,
        key=lambda model: (nearness.get(model.course, 0), model.course != course.id, overlap(model)),
        default=None,
    )


def apply_model(
    model: RiskModel | None, snapshot: ClassSnapshot, week: int, settings: RiskSettings
) -> tuple[ModelUse | None, list[Score]]:
    """Score a class with a local model, or with the default one where there is none that can be used."""
    use = None
    if model:
        found = _by_model(model, snapshot, week, settings.contact_from)
        shared = len(set(model.topics).intersection(snapshot.keys))
        facts = (model.course, min(week, model.last_week), len(model.topics), shared)
        if isinstance(found, list):
            return ModelUse(*facts, None), found
        use = ModelUse(*facts, found)
    return use, score_by_default(snapshot, default_model(), settings.contact_share)


def _by_model(
    model: RiskModel, snapshot: ClassSnapshot, week: int, contact_from: float
) -> list[Score] | Unused:
    if len(snapshot.totals) < FEWEST_STUDENTS:
        return "few_students"
    if (of_week := model.of_week(week)) is None:
        return "chance"
    of_reading = model.format == "lector-risk-1"
    seen = reading_features(snapshot) if of_reading else features(snapshot)
    if weight_in_use(of_week, snapshot.keys, seen) < _LEAST_OVERLAP[model.format] or (
        of_reading and not snapshot.daily.any()
    ):
        return "overlap"
    score = score_by_reading if of_reading else score_by_prediction
    return score(snapshot, predict(of_week, snapshot.keys, seen), contact_from)
