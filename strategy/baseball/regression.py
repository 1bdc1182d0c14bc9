"""Generalised linear models by Fisher scoring. Importing statsmodels for them takes a second and 120 MB."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from wire.errors import Problem

Floats = NDArray[np.float64]

_MOST_STEPS = 50
_SETTLED = 1e-9


def negative_binomial(counts: Floats, terms: Floats, exposure: Floats, alpha: Floats | float = 0) -> Floats:
    """Weights on the log of the mean. The variance is mean + alpha x mean squared, so 0 gives a Poisson."""

    def score(linear: Floats) -> tuple[Floats, Floats]:
        mean = exposure * np.exp(linear)
        return (counts - mean) / (1 + alpha * mean), mean / (1 + alpha * mean)

    return _solve(terms, score)


def logistic(happened: NDArray[np.bool_], terms: Floats) -> Floats:
    def score(linear: Floats) -> tuple[Floats, Floats]:
        chance = 1 / (1 + np.exp(-linear))
        return happened - chance, chance * (1 - chance)

    return _solve(terms, score)


def _solve(terms: Floats, score: Callable[[Floats], tuple[Floats, Floats]]) -> Floats:
    """`score` gives the slope of each row's log-likelihood, and its expected curvature."""
    weights = np.zeros(terms.shape[1])
    for _ in range(_MOST_STEPS):
        with np.errstate(all="ignore"):
            slope, curvature = score(terms @ weights)
            information = (terms.T * curvature) @ terms
        if not (np.isfinite(information).all() and curvature.all()):
            break
        step = np.linalg.lstsq(information, slope @ terms)[0]
        weights += step
        if np.abs(step).max() < _SETTLED:
            return weights
    raise Problem("The model's regression did not converge on the games in the archive.")
