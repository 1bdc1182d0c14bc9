"""Past markets and prices, from whichever of Kalshi's two tiers holds them."""

from datetime import datetime
from itertools import islice

from msgspec import Struct

from markets.contract import Contract
from markets.kalshi import replies
from markets.kalshi.client import KalshiClient
from markets.kalshi.venue import as_contract
from markets.money import ONE, ZERO, Price
from wire.errors import Refused
from wire.http import Params

_SEASON_PAGES = 6
"""A season has about 5,000 winner markets."""


class Candle(Struct, frozen=True):
    """The best YES prices at the end of a period. None where nobody was quoting."""

    end: datetime
    bid: Price | None
    ask: Price | None


def settled_contracts(client: KalshiClient, series: str) -> list[Contract]:
    """Every readable contract of the series that has been paid out."""
    # The live tier goes first, so a market that is archived meanwhile is seen twice rather than never.
    tiers = {"/markets": {"status": "settled"}, "/historical/markets": {}}
    contracts = {
        market.ticker: as_contract(market)
        for path, query in tiers.items()
        for page in client.pages(replies.Markets, path, {"series_ticker": series, "limit": 1000, **query})
        for market in page.markets
        if isinstance(market, replies.Market)
    }
    return [contract for contract in contracts.values() if contract.settlement is not None]


def contracts_closing_since(client: KalshiClient, series: str, since: datetime) -> list[Contract]:
    """Of the live tier, open or not."""
    query: Params = {"series_ticker": series, "min_close_ts": int(since.timestamp()), "limit": 1000}
    pages = islice(client.pages(replies.Markets, "/markets", query), _SEASON_PAGES)
    markets = (market for page in pages for market in page.markets if isinstance(market, replies.Market))
    return [as_contract(market) for market in markets if market.ticker.startswith(f"{series}-")]


def candles(client: KalshiClient, contract: Contract, start: datetime, end: datetime) -> list[Candle]:
    """Hourly, oldest first. Quiet and unreadable hours are missing."""
    query = {"start_ts": int(start.timestamp()), "end_ts": int(end.timestamp()), "period_interval": 60}
    rows = []
    # Past the cut-off, the live tier answers either 404 or an empty list.
    for tier in (f"/series/{contract.series}", "/historical"):
        try:
            path = f"{tier}/markets/{contract.ticker}/candlesticks"
            if rows := client.read(replies.Candlesticks, path, query).candlesticks:
                break
        except Refused as error:
            if error.status != 404:
                raise
    readable = [row for row in rows if isinstance(row, replies.Candlestick)]
    return [
        Candle(row.end_period_ts, _quoted(row.yes_bid.close), _quoted(row.yes_ask.close))
        for row in sorted(readable, key=lambda row: row.end_period_ts)
    ]


def _quoted(price: Price) -> Price | None:
    return price if ZERO < price < ONE else None
