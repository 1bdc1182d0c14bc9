"""What a replay's settled positions add up to, by the same sums as the site's."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from markets.money import Dollars
from strategy.accounting.position import Position
from trader.reporting import rows
from trader.reporting.rows import Estimate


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
