"""Logistic regression that starts from known coefficients, which scikit-learn's cannot do."""

import numpy as np
from scipy.optimize import minimize

from lector.scoring.arrays import Bools, Floats
from lector.scoring.risk.model import probability


def fit(table: Floats, failed: Bools, prior: Floats, firmness: Floats) -> Floats:
    """Return the likeliest coefficients, given normal priors with means `prior` and precisions `firmness`."""

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds, moved = table @ weights, weights - prior
        value = np.logaddexp(0, odds).sum() - odds @ failed + firmness @ moved**2 / 2
        return float(value), table.T @ (probability(odds) - failed) + firmness * moved

    def curvature(weights: Floats) -> Floats:
        chance = probability(table @ weights)
        return np.asarray((table.T * (chance * (1 - chance))) @ table + np.diag(firmness))

    return np.asarray(minimize(loss, prior, jac=True, hess=curvature, method="trust-exact", tol=1e-3).x)
