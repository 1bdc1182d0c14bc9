"""How a replay's resting orders fared: how many filled, and what the filled and the unfilled were worth."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from markets.money import Count, Price
from strategy.accounting.position import Order, Position
from trader.reporting import rows
from trader.reporting.rows import Estimate


class Posted(NamedTuple):
    game: str
    order: Order
    close: Price | None
    """For the order's side."""


class Fills(NamedTuple):
    orders: int
    filled_orders: int
    """Wholly or in part."""
    fill_rate: float
    """The share of the orders that filled."""
    contracts: Count
    filled_contracts: Count
    filled_closing_value: Estimate | None
    """Dollars a contract, after the maker's fee."""
    unfilled_closing_value: Estimate | None
    """Likewise, had they filled."""


def posted_orders(positions: Iterable[Position], close: tuple[datetime, Price] | None) -> Iterator[Posted]:
    """`close` is their market's, for YES, with its time. It judges only the orders that came before it."""
    for position in positions:
        for order in position.orders:
            price = position.side.price(close[1]) if close and close[0] > order.at else None
            yield Posted(position.game, order, price)


def summarise_fills(posted: Sequence[Posted]) -> Fills:
    filled = [each for each in posted if each.order.filled]
    return Fills(
        orders=len(posted),
        filled_orders=len(filled),
        fill_rate=len(filled) / len(posted),
        contracts=sum((each.order.count for each in posted), Count()),
        filled_contracts=sum((each.order.filled for each in posted), Count()),
        filled_closing_value=_closing_value(filled),
        unfilled_closing_value=_closing_value([each for each in posted if not each.order.filled]),
    )


def _closing_value(posted: Sequence[Posted]) -> Estimate | None:
    gains = {each: each.close - each.order.expected_cost for each in posted if each.close is not None}
    return rows.mean(np.array(list(gains.values()), float), np.array([each.game for each in gains]))
