"""What a replay's settled positions add up to, by the same sums as the site's."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from markets.money import Dollars
from strategy.accounting.position import Position
from trader.reporting import rows
from trader.reporting.rows import Estimate

HOURS = (0, 3, 6, 12, 24, 48)
"""The edges of the bands of time before a start."""


class Record(NamedTuple):
    bets: int
    staked: Dollars
    equity: list[Dollars]
    """At first, and after each position."""
    drawdown: float
    """The deepest fall from a peak, as a share of it."""
    claimed_edge: float
    realised_edge: Estimate | None
    returned: Estimate | None
    closing_value: Estimate | None
    net_closing_value: Estimate | None

    @property
    def profit(self) -> Dollars:
        return self.equity[-1] - self.equity[0]


def summarise(positions: Sequence[Position], bankroll: Dollars) -> Record:
    results = np.array(list(map(rows.result_row, positions)), rows.RESULT)
    equity = list(accumulate((position.profit for position in positions), initial=bankroll))
    profit = results["profit"].cumsum()
    return Record(
        bets=len(positions),
        staked=rows.total(results["stake"]),
        equity=equity,
        drawdown=float(rows.drawdowns(round(bankroll * rows.MILLION) + profit, profit).max(initial=0)),
        claimed_edge=rows.claimed_edge(results),
        realised_edge=rows.realised_edge(results),
        returned=rows.returned(results),
        closing_value=rows.closing_value(results, after_fees=False),
        net_closing_value=rows.closing_value(results, after_fees=True),
    )


def by_season(positions: Sequence[Position], bankroll: Dollars) -> dict[str, Record]:
    """By calendar year. Each goes on from the equity that the one before it left."""
    records = {}
    for year, own in _grouped(positions, lambda position: position.day.year):
        record = records[str(year)] = summarise(own, bankroll)
        bankroll = record.equity[-1]
    return records


def by_hours(positions: Sequence[Position], bankroll: Dollars) -> dict[str, Record]:
    """By how long before the start each was first ordered. Each band's equity is its own bets' alone."""
    names = [f"{low}-{high}" for low, high in pairwise(HOURS)] + [f"{HOURS[-1]} or more"]

    def band(position: Position) -> int:
        first = position.orders[0]
        return bisect_right(HOURS, (first.scheduled - first.at).total_seconds() / 3600, lo=1) - 1

    return {names[at]: summarise(own, bankroll) for at, own in _grouped(positions, band)}


def _grouped(
    positions: Sequence[Position], key: Callable[[Position], int]
) -> list[tuple[int, list[Position]]]:
    groups = defaultdict(list)
    for position in positions:
        groups[key(position)].append(position)
    return sorted(groups.items())
