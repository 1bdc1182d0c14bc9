"""Kalshi's contracts and books. None of it needs a key."""

from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from decimal import Decimal

import structlog

from markets.book import Book
from markets.broker import Listing
from markets.contract import Contract
from markets.fees import FeeTerms
from markets.kalshi import replies
from markets.kalshi.client import KalshiClient
from markets.kalshi.replies import Unreadable
from markets.kalshi.series import kalshi_name
from markets.money import ONE, ZERO, Price
from markets.queue import Trade
from markets.skips import Reason, Skip
from wire.batches import batches
from wire.errors import FeedError
from wire.http import Params

BATCH = 100
ANY_SHARD = range(100)

log = structlog.get_logger()


class KalshiVenue:
    def __init__(self, client: KalshiClient) -> None:
        self.client = client

    def listing(self, series: str) -> Listing:
        series = kalshi_name(series)
        query = {"series_ticker": series, "status": "open", "with_nested_markets": "true", "limit": "200"}
        events = [
            event
            for page in self.client.pages(replies.Events, "/events", query)
            for event in page.events
            if isinstance(event, Unreadable) or event.series_ticker == series
        ]
        if not events:
            return Listing([], {})
        terms = self.client.read(replies.OneSeries, f"/series/{series}").series
        contracts, faults = {}, {}
        for event in events:
            if isinstance(event, Unreadable):
                faults[event.name("event_ticker")] = event.why(replies.Event)
                continue
            fees = _fees(terms, event)
            for market in event.markets or ():
                if isinstance(market, Unreadable):
                    faults[market.name("ticker") or event.event_ticker] = market.why(replies.Market)
                elif not market.pays_a_dollar:
                    faults[market.ticker] = "it is not for $1 or nothing"
                else:
                    contracts[market.ticker] = as_contract(market, event, fees)
        unreadable = {ticker: Skip(Reason.UNREADABLE_CONTRACT, why) for ticker, why in faults.items()}
        return Listing(list(contracts.values()), unreadable)

    def books(self, tickers: Collection[str]) -> dict[str, Book | Skip]:
        books: dict[str, Book | Skip] = {}
        for batch in batches(sorted(set(tickers)), BATCH):
            try:
                found, missing = self._books(batch), Skip(Reason.NO_BOOK, "Kalshi left it out of its reply")
            except FeedError as error:
                found, missing = {}, Skip(Reason.NO_BOOK, str(error))
            books.update((ticker, found.get(ticker, missing)) for ticker in batch)
        return books

    def trades(self, ticker: str, since: datetime) -> list[Trade]:
        """Oldest first, from one request. Those unreadable, or beyond the latest 1,000, are left out."""
        # The filter is in whole seconds, and is documented as exclusive.
        query: Params = {"ticker": ticker, "min_ts": int(since.timestamp()) - 1, "limit": 1000}
        found = {
            row.trade_id: Trade(
                row.created_time.astimezone(UTC), row.taker_outcome_side, row.yes_price_dollars, row.count_fp
            )
            for row in reversed(self.client.read(replies.Trades, "/markets/trades", query).trades)
            if isinstance(row, replies.Trade) and row.ticker == ticker and not row.is_block_trade
        }
        return sorted(found.values(), key=lambda trade: trade.at)

    def lookup(self, tickers: Collection[str]) -> dict[str, Contract]:
        found = dict(self._markets("/markets", tickers))
        try:
            found.update(self._markets("/historical/markets", set(tickers) - found.keys()))
        except FeedError as error:
            # An archived market can wait for a later tick; it must not hold up the others' settlement.
            log.warning("archived markets could not be read", problem=str(error))
        return found

    def trading_shards(self) -> Collection[int]:
        status = self.client.read(replies.ExchangeStatus, "/exchange/status")
        if not status.exchange_index_statuses:
            # The top-level flags describe shard 0, and are then all that we know of the others.
            return ANY_SHARD if status.trading else ()
        shards = {shard.exchange_index for shard in status.exchange_index_statuses if shard.trading}
        contradictory = 0 in shards and not status.trading
        return () if contradictory else shards

    def _books(self, tickers: list[str]) -> dict[str, Book | Skip]:
        books: dict[str, Book | Skip] = {}
        for row in self.client.read(
            replies.Orderbooks, "/markets/orderbooks", {"tickers": tickers}
        ).orderbooks:
            if isinstance(row, Unreadable):
                books[row.name("ticker")] = Skip(Reason.UNREADABLE_BOOK, row.why(replies.Orderbook))
            else:
                books[row.ticker] = Book.of(row.orderbook_fp.yes_dollars, row.orderbook_fp.no_dollars)
        return books

    def _markets(self, path: str, tickers: Collection[str]) -> Iterator[tuple[str, Contract]]:
        for batch in batches(sorted(set(tickers)), BATCH):
            for page in self.client.pages(
                replies.Markets, path, {"tickers": ",".join(batch), "limit": BATCH}
            ):
                for market in page.markets:
                    if isinstance(market, Unreadable):
                        why = market.why(replies.Market)
                        log.warning("a market could not be read", ticker=market.name("ticker"), problem=why)
                    elif market.ticker in batch:
                        yield market.ticker, as_contract(market)


def as_contract(
    market: replies.Market, event: replies.Event | None = None, fees: FeeTerms | None = None
) -> Contract:
    shard = event.exchange_index if event and market.exchange_index is None else market.exchange_index
    paid = _settlement(market)
    return Contract(
        ticker=market.ticker,
        event=market.event_ticker,
        # A series' own ticker may hold a hyphen: KXMLBWINS-NYY.
        series=event.series_ticker if event else market.event_ticker.rsplit("-", 1)[0],
        active=market.status == "active",
        shard=shard or 0,
        fees=fees,
        label=market.yes_sub_title or "",
        title=(event and event.title) or "",
        strike=market.floor_strike,
        strike_type=market.strike_type or "",
        finalized=market.status == "finalized",
        settlement=paid,
        settled_at=None if paid is None else market.settlement_ts,
    )


def _settlement(market: replies.Market) -> Price | None:
    """A determined result can still be disputed and amended; cash moves only once it is finalized."""
    value = market.settlement_value_dollars
    if market.status != "finalized":
        return None
    if market.result == "scalar":
        return value if isinstance(value, Decimal) else None
    by_result = {"yes": ONE, "no": ZERO}.get(market.result or "")
    contradicted = isinstance(value, Decimal) and value != by_result
    return None if contradicted else by_result


def _fees(series: replies.Series, event: replies.Event) -> FeeTerms | None:
    kind = event.fee_type_override or series.fee_type
    override = event.fee_multiplier_override
    multiplier = series.fee_multiplier if override is None else override
    return FeeTerms(kind, multiplier) if kind and isinstance(multiplier, Decimal) else None
