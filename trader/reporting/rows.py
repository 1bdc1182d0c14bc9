"""Settled positions and graded forecasts as rows of numbers, so that years of them stay small and quick."""

import math
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, TypeAlias

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from markets.money import ZERO, Dollars, Probability
from strategy.accounting.entries import Grade
from strategy.accounting.position import Order, Position, PositionStatus, is_void
from strategy.evaluation.bootstrap import ratio_interval
from strategy.forecast import Layer
from trader.reporting.realised import realised

Rows: TypeAlias = NDArray[Any]

RESULT = np.dtype(
    [
        ("id", "i8"),
        ("game", "i8"),
        ("family", "S24"),
        ("protocol", "S16"),
        ("day", "i4"),
        ("settled", "f8"),
        ("hours", "f8"),
        ("count", "f8"),
        ("stake", "i8"),
        ("fees", "i8"),
        ("sale_fees", "i8"),
        ("profit", "i8"),
        ("expected", "f8"),
        ("close", "f8"),
        ("open", "?"),
        ("void", "?"),
        ("rule", "i8"),
    ]
)
"""What a position has realised: all of it, or the part that has been sold while the rest is `open`.

Amounts are whole millionths of a dollar. `expected` is the payout that the model foresaw.
"""

GAIN = np.dtype([("id", "i8"), ("settled", "f8"), ("profit", "i8")])
"""The same profit, with a row for each time that some of it was realised."""

MARK = np.dtype(
    [
        ("seq", "i8"),
        ("game", "i8"),
        ("model", "i8"),
        ("chance", "f8"),
        ("early", "f8"),
        ("confirmed", "f8"),
        ("close", "f8"),
        ("value", "f8"),
    ]
)
"""In all three, a missing number is NaN, and a name that only needs telling apart is its `hash`."""

MILLION = 10**6
FEWEST_GAMES = 10
"""A resample of fewer can only repeat their luck: three wins would look like a certain profit."""


class Estimate(Struct, frozen=True):
    value: float
    games: int
    low: float | None = None
    high: float | None = None
    """The 95% interval, given `FEWEST_GAMES` or more."""

    @property
    def sign(self) -> int:
        """Which side of zero the whole interval is on, or 0."""
        return 0 if self.low is None or self.high is None else (self.low > 0) - (self.high < 0)

    @property
    def in_points(self) -> str:
        interval = "too few"
        if self.low is not None and self.high is not None:
            interval = f"{100 * self.low:+.1f}, {100 * self.high:+.1f}"
        return f"{100 * self.value:+.1f} [{interval}]"


def first_filled(position: Position) -> Order:
    """Or its first order, if none has."""
    return next((order for order in position.orders if order.filled), position.orders[0])


def mean_probability(position: Position) -> Probability:
    """The model's chance, averaged over the contracts that were bought."""
    if not (filled := sum((order.filled for order in position.orders), ZERO)):
        return position.orders[0].probability
    return sum((order.filled * order.probability for order in position.orders), ZERO) / filled


def result_row(position: Position, rule: str = "") -> tuple[object, ...]:
    """`rule` names the portfolio that it was bought under."""
    first = first_filled(position)
    amounts = realised(position)
    dollars = amounts.stake, amounts.purchase_fees, amounts.sale_fees, amounts.profit
    return (
        position.id,
        hash(position.game),
        position.family.encode(),
        first.protocol.encode(),
        position.day.toordinal(),
        (position.settled_at or first.at).timestamp(),
        (first.scheduled - first.at).total_seconds() / 3600,
        amounts.count,
        *(round(amount * MILLION) for amount in dollars),
        amounts.count * mean_probability(position),
        _or_nan(position.close),
        position.status is PositionStatus.OPEN,
        is_void(position.value),
        hash(rule),
    )


def mark_rows(grade: Grade) -> Iterator[tuple[object, ...]]:
    for mark in grade.marks:
        layers = (_or_nan(mark.chances.get(layer)) for layer in (Layer.EARLY, Layer.CONFIRMED))
        names = hash(grade.game), hash(grade.model)
        yield grade.seq, *names, mark.chance, *layers, _or_nan(mark.close), mark.value


def total(amounts: Rows) -> Dollars:
    return Decimal(int(amounts.sum())) / MILLION


def ratio(amounts: Rows, weights: Rows, games: Rows) -> Estimate | None:
    """One sum over another, leaving out the rows whose amount is missing."""
    known = ~np.isnan(amounts)
    amounts, weights, games = amounts[known], weights[known], games[known]
    if not weights.sum():
        return None
    count = len(np.unique(games))
    if count >= FEWEST_GAMES and (
        found := ratio_interval(amounts.tolist(), weights.tolist(), games.tolist())
    ):
        return Estimate(found.estimate, count, found.low, found.high)
    return Estimate(float(amounts.sum() / weights.sum()), count)


def mean(values: Rows, games: Rows) -> Estimate | None:
    return ratio(values, np.ones(len(values)), games)


def returned(results: Rows) -> Estimate | None:
    """Profit over stake."""
    return ratio(results["profit"], results["stake"], results["game"])


def claimed_edge(results: Rows) -> float:
    """For each contract, after fees."""
    return float(
        (results["expected"].sum() - results["stake"].sum() / MILLION) / (results["count"].sum() or 1)
    )


def realised_edge(results: Rows) -> Estimate | None:
    """Likewise."""
    return ratio(results["profit"] / MILLION, results["count"], results["game"])


def closing_value(results: Rows, *, after_fees: bool) -> Estimate | None:
    """The close less the price paid, for each bet that has a close."""
    paid = results["stake"] if after_fees else results["stake"] - results["fees"]
    return mean(results["close"] - paid / MILLION / results["count"], results["game"])


def drawdowns(equity: Rows, profit: Rows) -> Rows:
    """Each fall in profit from its peak, as a share of equity before that fall. Both are running totals.

    The brake has a peak of its own, in `Portfolio`, which resuming resets.
    """
    fall = np.maximum.accumulate(np.maximum(profit, 0)) - profit
    return np.asarray(fall / np.maximum(equity + fall, 1))


def _or_nan(number: Decimal | None) -> float:
    return math.nan if number is None else float(number)
