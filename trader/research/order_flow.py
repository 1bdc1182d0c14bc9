"""Kalshi's past order books with depth, and its public trades, as the archive holds them."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from operator import attrgetter

from msgspec import Struct

from db.archive import Collection
from db.database import Database
from markets.book import Book
from markets.contract import Side
from markets.queue import Trade
from trader.research import quotes
from trader.research.quotes import Quote

_AT = attrgetter("at")


class PastBook(Struct, frozen=True, array_like=True):
    at: datetime
    ticker: str
    book: Book

    def quote(self) -> Quote:
        yes, no = self.book.yes, self.book.no
        sizes = yes[0][1] if yes else None, no[0][1] if no else None
        return Quote(self.at, self.ticker, self.book.bid(Side.YES), self.book.ask(Side.YES), *sizes)


class _DayOfTrades(Struct, frozen=True, array_like=True):
    ticker: str
    trades: list[Trade]


_BOOKS = Collection("kalshi/books", PastBook)
_TRADES = Collection("kalshi/trades", _DayOfTrades)


def store_books(database: Database, books: Sequence[PastBook]) -> None:
    """The top of each is stored as a quote too, and that is what brings it into a replay."""
    _BOOKS.put(database, ((f"{each.ticker} {each.at.isoformat()}", each.at.date(), each) for each in books))
    quotes.store(database, [each.quote() for each in books])


def store_trades(database: Database, trades: Iterable[tuple[str, Trade]]) -> None:
    """Each is with its ticker. Two trades can be alike, so each counts as often as any one import has it."""
    days: dict[tuple[str, date], Counter[Trade]] = defaultdict(Counter)
    for ticker, trade in trades:
        days[ticker, trade.at.date()][trade] += 1
    for day in {day for _, day in days}:
        for stored in _TRADES.read(database, day, day):
            days[stored.ticker, day] = Counter(stored.trades) | days[stored.ticker, day]
    _TRADES.put(
        database,
        (
            (f"{ticker} {day}", day, _DayOfTrades(ticker, sorted(counted.elements(), key=_AT)))
            for (ticker, day), counted in days.items()
        ),
    )


@dataclass
class OrderFlow:
    """What a replay knows of its markets beyond their best prices."""

    books: dict[tuple[str, datetime], PastBook] = field(default_factory=dict)
    trades: dict[str, list[Trade]] = field(default_factory=dict)
    """By ticker, oldest first."""

    @classmethod
    def load(cls, database: Database, tickers: Container[str], first: date, last: date) -> "OrderFlow":
        """The days are UTC."""
        flow = cls()
        for each in _BOOKS.read(database, first, last):
            if each.ticker in tickers:
                flow.books[each.ticker, each.at] = each
        for day in _TRADES.read(database, first, last):
            if day.ticker in tickers:
                flow.trades.setdefault(day.ticker, []).extend(day.trades)
        return flow

    def book(self, quote: Quote) -> Book:
        """In depth, if this quote is the top of an imported book."""
        deep = self.books.get((quote.ticker, quote.at)) if self.books else None
        return deep.book if deep and deep.quote() == quote else quote.book()

    def trades_since(self, wanted: Mapping[str, datetime], now: datetime) -> dict[str, Sequence[Trade]]:
        """What a tick at `now` would have fetched. A market with no record of its trades is left out."""
        return {
            ticker: trades[bisect_right(trades, since, key=_AT) : bisect_right(trades, now, key=_AT)]
            for ticker, since in wanted.items()
            if (trades := self.trades.get(ticker))
        }
