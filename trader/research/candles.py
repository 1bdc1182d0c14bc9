"""Fetches Kalshi's settled markets, and their hourly prices, into the archive."""

from collections.abc import Callable
from datetime import timedelta

from db.database import Database
from markets.kalshi.client import KalshiClient
from markets.kalshi.history import candles, settled_contracts
from markets.kalshi.series import kalshi_name
from trader.research import markets, quotes
from trader.research.markets import Market
from trader.research.quotes import Quote

_BEFORE_SETTLEMENT = timedelta(days=4)
_REPORT_EVERY = 100


def sync_series(
    client: KalshiClient,
    database: Database,
    series: str,
    first_year: int | None,
    report: Callable[[str], None],
) -> None:
    """Each market is stored together with its candles, so a second run fetches only what is missing."""
    known = {market.contract.ticker: market for market in markets.collection(series).read(database)}
    wanted = [
        (contract, contract.settled_at)
        for contract in settled_contracts(client, kalshi_name(series))
        if contract.settled_at
        and contract.settled_at.year >= (first_year or 0)
        and not (contract.ticker in known and known[contract.ticker].candles)
    ]
    for done, (contract, end) in enumerate(wanted):
        if done % _REPORT_EVERY == 0:
            report(f"Kalshi {series}: {done:,} of {len(wanted):,} markets")
        hourly = candles(client, contract, end - _BEFORE_SETTLEMENT, end)
        imported = known.get(contract.ticker)
        with database.writing():
            quotes.store(database, [Quote(each.end, contract.ticker, each.bid, each.ask) for each in hourly])
            markets.store(database, [Market(contract, imported.start if imported else None, candles=True)])
    report(f"Kalshi {series}: {len(wanted):,} markets fetched")
