"""P-values and intervals."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from scipy import stats

from almanac.lab.grouping import Floats

Interval: TypeAlias = Callable[[np.random.Generator], tuple[float, float]]
"""Worked out only for what is published."""

_PERMUTATIONS = 600
_RESAMPLES = 1000
_BATCH = 200
_SMALLEST_P = 1e-300
_Z_95 = 1.96


def two_sided(z: Floats, skew: Floats | float = 0.0) -> Floats:
    """From a Pearson III curve on the side that the null leans to, and from the normal on the other.

    Counts of rare things lean right, and the normal curve would make their high values look too surprising.
    """
    z = np.nan_to_num(np.asarray(z, float))
    leaning = np.maximum(0, np.sign(z) * skew)
    p: Floats = np.clip(2 * stats.pearson3.sf(np.abs(z), leaning), _SMALLEST_P, 1)
    return p


def correlation(first: Floats, second: Floats, axis: int = -1) -> Floats:
    """Of values that are already centred."""
    scale = np.sqrt((first**2).sum(axis) * (second**2).sum(axis))
    found: Floats = (first * second).sum(axis) / scale
    return found


def correlation_p(first: Floats, second: Floats, rng: np.random.Generator) -> float:
    """By permuting the pairs. No number of draws reaches one in a million, so a curve is fitted to them."""
    test = stats.permutation_test(
        (first,),
        lambda shuffled, axis: shuffled @ second,
        permutation_type="pairings",
        vectorized=True,
        n_resamples=_PERMUTATIONS,
        batch=_BATCH,
        rng=rng,
    )
    null = test.null_distribution
    return float(two_sided((test.statistic - null.mean()) / null.std(), stats.skew(null)))


def correlation_interval(first: Floats, second: Floats) -> Interval:
    return _bootstrap((first, second), correlation, paired=True)


def ratio_interval(excess: Floats, weight: Floats, error: float) -> Interval:
    """For the sum of `excess` over the sum of `weight`, resampling whole seasons."""
    return _bootstrap(
        (excess, weight), lambda above, below, axis: above.sum(axis) / below.sum(axis), error, paired=True
    )


def mean_interval(values: Floats, error: float) -> Interval:
    return _bootstrap((values[~np.isnan(values)],), np.mean, error)


def change_interval(before: Floats, after: Floats, error: float) -> Interval:
    samples = (before[~np.isnan(before)], after[~np.isnan(after)])
    return _bootstrap(samples, lambda old, new, axis: new.mean(axis) - old.mean(axis), error)


def _bootstrap(
    samples: tuple[Floats, ...], statistic: Callable[..., Floats], error: float = 0.0, *, paired: bool = False
) -> Interval:
    """95%. A bootstrap of a few seasons is too narrow, so it is never less than the test's `error` allows."""

    def interval(rng: np.random.Generator) -> tuple[float, float]:
        low, high = stats.bootstrap(
            samples,
            statistic,
            paired=paired,
            vectorized=True,
            n_resamples=_RESAMPLES,
            batch=_BATCH,
            method="percentile",
            rng=rng,
        ).confidence_interval
        centre = float(statistic(*samples, axis=-1))
        return min(float(low), centre - _Z_95 * error), max(float(high), centre + _Z_95 * error)

    return interval
