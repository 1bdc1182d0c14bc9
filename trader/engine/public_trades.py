"""A tick's reading of public trades, only for the markets in which a paper order rests."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from random import Random

import structlog

from markets.broker import Broker, Venue
from markets.queue import Trade
from wire.errors import FeedError, OutOfTime

MARKETS_IN_A_TICK = 20
"""Each takes one request, and without a key Kalshi allows only a few a second."""

log = structlog.get_logger()


def fetch_trades(venue: Venue, brokers: Iterable[Broker], now: datetime) -> Mapping[str, Sequence[Trade]]:
    """By ticker. For a market that is left out, a later tick asks from the same time."""
    wanted: dict[str, datetime] = {}
    for broker in brokers:
        for ticker, since in broker.trades_wanted().items():
            wanted[ticker] = min(since, wanted.get(ticker, since))
    # Drawn afresh in each tick, so that no market is always left out.
    chosen = Random(now.timestamp()).sample(sorted(wanted), min(len(wanted), MARKETS_IN_A_TICK))
    trades = {}
    for ticker in chosen:
        try:
            trades[ticker] = venue.trades(ticker, wanted[ticker])
        except (FeedError, OutOfTime) as problem:
            log.warning(
                "public trades could not be read, so paper orders may fill late", problem=str(problem)
            )
            break
    return trades
