"""Comparing many settings on the same days. A table has a row for each setting and a column a day."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from strategy.evaluation.bootstrap import Interval

Table: TypeAlias = NDArray[np.float64]

_RESAMPLES = 2000
_FOLDS = 5
_DEALS = 200


class Lead(NamedTuple):
    """The best row's total, less the average row's."""

    seen: float
    unseen: float
    """What the same way of choosing gains on days that it was not shown."""

    @property
    def selection(self) -> float | None:
        """The share of the lead that came of picking the luckiest row. None if there is no lead."""
        return min(1.0, max(0.0, 1 - self.unseen / self.seen)) if self.seen > 0 else None


def ratio_intervals(amounts: Table, weights: Table) -> list[Interval | None]:
    """Each row's sum of amounts over its sum of weights. All rows share one resampling of whole days."""
    days = amounts.shape[1]
    drawn = np.random.default_rng(0).multinomial(days, np.full(days, 1 / days), _RESAMPLES).T
    found: list[Interval | None] = []
    for amount, weight, above, below in zip(amounts, weights, amounts @ drawn, weights @ drawn, strict=True):
        counted = int(np.count_nonzero(weight))
        if counted < 2:
            found.append(None)
            continue
        low, high = np.quantile(above[below > 0] / below[below > 0], [0.025, 0.975])
        found.append(Interval(float(amount.sum() / weight.sum()), float(low), float(high), counted))
    return found


def best_row(gains: Table) -> int:
    return int(gains.sum(axis=1).argmax())


def leads(gains: Table) -> Table:
    """Over the average row. Rounding keeps rows that are all alike from leading by float error."""
    return np.asarray(np.round(gains - gains.mean(axis=0), 12))


def lead(gains: Table) -> Lead:
    """By cross-validation: choose on four fifths of the days, and add up that row's lead on the rest."""
    ahead, random = leads(gains), np.random.default_rng(0)
    totals = ahead.sum(axis=1, keepdims=True)
    unseen = 0.0
    for _ in range(_DEALS):
        folds = random.permutation(ahead.shape[1]) % _FOLDS
        held_out = ahead @ np.eye(_FOLDS)[folds]
        unseen += held_out[(totals - held_out).argmax(axis=0), range(_FOLDS)].sum() / _DEALS
    return Lead(float(totals.max()), float(unseen))
