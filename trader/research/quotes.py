"""Kalshi's past quotes: from files, and from the table that ticks and imports fill."""

from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import Annotated

import sqlalchemy as sa
from msgspec import Struct, field
from msgspec.structs import asdict
from pydantic import Field

from db import schema
from db.database import Database
from markets.book import Book
from markets.money import ONE
from trader.research.importing import distinct, rows_of, summary
from trader.research.markets import Dollar, Ticker
from wire.batches import batches
from wire.table import Also

ASSUMED_SIZE = Decimal(1000)
"""Contracts at the best price, where nobody recorded how many."""

_Size = Annotated[Decimal, Field(ge=0, lt=10**12)]
_BATCH = 5000
_TABLE = schema.quotes


class Quote(Struct, frozen=True, gc=False):
    """The best prices for YES, in the order of the table's columns."""

    # Not `observed_at`: a collector that worked back from the market's close let the result into it.
    at: Annotated[datetime, Also("at", "time")] = field(name="replay_at")
    ticker: Ticker
    bid: Annotated[Dollar | None, Also("bid")] = field(name="yes_bid")
    ask: Annotated[Dollar | None, Also("ask")] = field(name="yes_ask")
    bid_size: Annotated[_Size | None, Also("bid_size")] = field(default=None, name="yes_bid_size")
    ask_size: Annotated[_Size | None, Also("ask_size")] = field(default=None, name="yes_ask_size")

    def book(self) -> Book:
        """Kalshi shows an empty side as a bid of 0 or an ask of 1."""
        bid, ask = self.bid, self.ask
        bid_size = ASSUMED_SIZE if self.bid_size is None else self.bid_size
        ask_size = ASSUMED_SIZE if self.ask_size is None else self.ask_size
        return Book(
            ((bid, bid_size),) if bid and bid_size else (),
            ((_no_bid(ask), ask_size),) if ask and ask < ONE and ask_size else (),
        )


@cache
def _no_bid(ask: Decimal) -> Decimal:
    """One object for each price, which remembers its hash."""
    return ONE - ask


def from_files(paths: Sequence[Path]) -> tuple[list[Quote], int]:
    """In order of time, and how many rows had neither a bid nor an ask, such as trades."""
    rows = list(rows_of(paths, Quote))
    quotes = [quote for quote in rows if quote.bid is not None or quote.ask is not None]
    quotes.sort(key=attrgetter("at"))
    return quotes, len(rows) - len(quotes)


def read(database: Database, paths: Sequence[Path]) -> str:
    quotes, unpriced = from_files(paths)
    unique = distinct(quotes, lambda quote: f"{quote.ticker} at {quote.at}")
    store(database, list(unique.values()))
    return summary(len(unique), "quotes", {"with no bid or ask": unpriced})


def store(database: Database, quotes: Sequence[Quote]) -> None:
    with database.writing() as connection:
        for batch in batches(quotes, _BATCH):
            schema.upsert(connection, _TABLE, [asdict(quote) for quote in batch])


def stored(database: Database, series: Collection[str], first: datetime, last: datetime) -> Iterator[Quote]:
    """In order of time, a page at a time."""
    listed = sa.or_(sa.false(), *(_TABLE.c.ticker.startswith(f"{name}-", autoescape=True) for name in series))
    query = sa.select(_TABLE).where(listed, _TABLE.c.at <= last).order_by(_TABLE.c.at, _TABLE.c.ticker)
    rest = query.where(_TABLE.c.at >= first)
    while True:
        with database.reading() as connection:
            page = [Quote(*row) for row in connection.execute(rest.limit(_BATCH)).all()]
        yield from page
        if len(page) < _BATCH:
            return
        at, ticker = page[-1].at, page[-1].ticker
        rest = query.where(_TABLE.c.at >= at, (_TABLE.c.at > at) | (_TABLE.c.ticker > ticker))
