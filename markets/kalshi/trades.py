"""Kalshi's public trades, which tell a paper order when its turn has come."""

from datetime import UTC, datetime
from typing import Annotated

from markets.contract import Side
from markets.kalshi import replies
from markets.kalshi.client import KalshiClient
from markets.queue import Trade
from wire.http import Params


class _Trade(replies.Part):
    trade_id: str
    ticker: str
    created_time: replies.Moment
    taker_outcome_side: Side
    yes_price_dollars: replies.Bid
    count_fp: replies.Amount
    is_block_trade: bool = False
    """Agreed off the book, so it moves no queue."""


class _Trades(replies.Page):
    trades: list[Annotated[_Trade | replies.Unreadable, replies.IN_TURN]]


def trades_since(client: KalshiClient, ticker: str, since: datetime) -> list[Trade]:
    """Oldest first, from one request. Any that are unreadable, or beyond the latest 1,000, are left out."""
    # The filter is in whole seconds, and is documented as exclusive.
    query: Params = {"ticker": ticker, "min_ts": int(since.timestamp()) - 1, "limit": 1000}
    found = {
        row.trade_id: Trade(
            row.created_time.astimezone(UTC), row.taker_outcome_side, row.yes_price_dollars, row.count_fp
        )
        for row in reversed(client.read(_Trades, "/markets/trades", query).trades)
        if isinstance(row, _Trade) and row.ticker == ticker and not row.is_block_trade
    }
    return sorted(found.values(), key=lambda trade: trade.at)
