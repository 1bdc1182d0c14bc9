"""What each portfolio has riding on a bet, whichever contracts it came by."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from msgspec import Struct

from markets.money import CASH_STEP, ZERO, Count, Price
from strategy.accounting.portfolio import Portfolio
from strategy.accounting.position import Position


class Holding(Struct, frozen=True):
    """YES on one club and NO on the other are two positions, but they back one outcome."""

    portfolio: str
    game: str
    bet: str
    outcome: str
    count: Count
    price: Price | None
    """The average paid for what is held, before fees."""
    pending: Count
    """What its orders may still buy."""
    positions: list[int]


def holdings(portfolios: Iterable[Portfolio], games: Collection[str]) -> list[Holding]:
    grouped = defaultdict(list)
    for portfolio in portfolios:
        for position in portfolio.open:
            if position.game in games:
                grouped[portfolio.key, position.game, position.bet, position.outcome].append(position)
    return [_holding(*about, positions) for about, positions in grouped.items()]


def average_price(position: Position) -> Price:
    """Before fees, of a position that has bought something."""
    return (position.outlay - position.fees + position.exit_fees) / position.bought


def _holding(portfolio: str, game: str, bet: str, outcome: str, positions: list[Position]) -> Holding:
    count = sum((position.count for position in positions), ZERO)
    paid = sum((each.count * average_price(each) for each in positions if each.count), ZERO)
    pending = sum((order.pending for position in positions for order in position.orders), ZERO)
    price = (paid / count).quantize(CASH_STEP) if count else None
    return Holding(portfolio, game, bet, outcome, count, price, pending, [each.id for each in positions])
