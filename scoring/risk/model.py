"""Risk models, which are plain data, and their predictions for a class."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Annotated, Literal

import msgspec
import numpy as np

from lector.scoring.arrays import Floats
from lector.scoring.errors import LectorError
from lector.scoring.risk.features import FEATURES, Features

Coefficient = Annotated[float, msgspec.Meta(ge=-1000, le=1000)]


class WeekModel(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One week's log odds of failing, as coefficients of features. Topics go by their key.

    `activity` has every other feature. `saw_non_readers` says that it learnt from students who never came.
    """

    week: int
    intercept: Coefficient
    activity: dict[str, Coefficient]
    topics: dict[str, Coefficient]
    saw_non_readers: bool


class RiskModel(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A course's weekly models up to `last_week`, if they beat chance. It names no learner."""

    format: Literal["lector-risk-1", "lector-risk-2"]
    course: str
    last_week: Annotated[int, msgspec.Meta(ge=1)]
    topics: tuple[str, ...]
    weeks: tuple[WeekModel, ...]

    def of_week(self, week: int) -> WeekModel | None:
        return next((one for one in self.weeks if one.week == min(week, self.last_week)), None)


class DefaultModel(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The model that ships with Lector. It has no intercept, so it ranks and gives no probability."""

    credit: str
    coefficients: dict[str, Coefficient]

    @property
    def weights(self) -> Floats:
        return np.array([self.coefficients[name] for name in FEATURES])


@cache
def default_model() -> DefaultModel:
    stored = files("lector.scoring.risk").joinpath("default_model.json").read_bytes()
    return msgspec.json.decode(stored, type=DefaultModel)


@dataclass(frozen=True, slots=True)
class Prediction:
    """A class's log odds of failing. `pushes` is what each topic adds to each learner's.

    A model that never saw students who did not come can only extrapolate to them.
    """

    odds: Floats
    pushes: Floats
    covers_absent: bool


def probability(odds: Floats) -> Floats:
    return 0.5 + 0.5 * np.tanh(odds / 2)


def as_reported(odds: Floats) -> list[float]:
    """Return probabilities to two places. No class is large enough to support a claim of certainty."""
    return [round(one, 2) for one in probability(odds).clip(0.01, 0.99).tolist()]


def decode_model(stored: bytes, source: str) -> RiskModel:
    try:
        return msgspec.json.decode(stored.removeprefix(b"\xef\xbb\xbf"), type=RiskModel)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise LectorError(f"{source} is not a model from `lector risk train`: {error}") from None


def predict(model: WeekModel, keys: tuple[str, ...], seen: Features) -> Prediction:
    """Predict who fails. A topic that this offering lacks counts as average, favouring the base rate."""
    pushes = seen.topics * np.array([model.topics.get(key, 0.0) for key in keys])
    activity = seen.activity @ np.array([model.activity.get(name, 0.0) for name in seen.names])
    return Prediction(model.intercept + activity + pushes.sum(axis=1), pushes, model.saw_non_readers)


def weight_in_use(model: WeekModel, keys: tuple[str, ...], seen: Features) -> float:
    """Return the share of the model's weight that lies on activity or on topics this class has read."""
    read = {keys[column] for column in np.flatnonzero(seen.topics.any(axis=0))}
    whole = sum(map(abs, (*model.activity.values(), *model.topics.values())))
    lost = sum(abs(weight) for key, weight in model.topics.items() if key not in read)
    return 1 - lost / whole if whole else 0.0
