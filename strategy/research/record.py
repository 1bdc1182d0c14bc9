"""What a run of settled positions adds up to, and how much of it could be luck."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import accumulate
from typing import NamedTuple

from markets.money import ONE, ZERO, Dollars
from strategy.position import Position
from strategy.research.bootstrap import Interval, mean_interval, ratio_interval


class Record(NamedTuple):
    bets: int
    staked: Dollars
    equity: list[Dollars]
    """At first, and after each position."""
    drawdown: Decimal
    """The deepest fall from a peak, as a share of it."""
    claimed_edge: Decimal
    realised_edge: Interval | None
    """Both are for each contract, after fees."""
    returned: Interval | None
    """Profit over stake."""
    closing_value: Interval | None
    """The close less the price paid, for each bet that has a close."""
    net_closing_value: Interval | None
    """After fees."""


def summarise(positions: Sequence[Position], bankroll: Dollars) -> Record:
    games, profits = [p.game for p in positions], [p.profit for p in positions]
    stakes, counts = [p.outlay for p in positions], [p.bought for p in positions]
    equity = list(accumulate(profits, initial=bankroll))
    falls = (
        ONE - now / peak for now, peak in zip(equity, accumulate(equity, max), strict=True) if peak > ZERO
    )
    expected = sum((order.filled * order.probability for p in positions for order in p.orders), ZERO)
    closed = [(p, p.close - p.outlay / p.bought) for p in positions if p.close is not None]
    closed_games = [p.game for p, _ in closed]
    return Record(
        bets=len(positions),
        staked=sum(stakes, ZERO),
        equity=equity,
        drawdown=max(falls, default=ZERO),
        claimed_edge=(expected - sum(stakes)) / (sum(counts) or ONE),
        realised_edge=ratio_interval(profits, counts, games),
        returned=ratio_interval(profits, stakes, games),
        closing_value=mean_interval([net + p.fees / p.bought for p, net in closed], closed_games),
        net_closing_value=mean_interval([net for _, net in closed], closed_games),
    )
