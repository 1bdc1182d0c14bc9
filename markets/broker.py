"""What the trader needs from an exchange: prices from a `Venue`, orders through a `Broker`.

Every price here is in its own side's terms: NO at 0.40 costs 0.40.
"""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Protocol

from msgspec import Struct

from markets.book import Book
from markets.contract import Contract, Side
from markets.fees import FeeTerms
from markets.money import ZERO, Count, Dollars, Price
from markets.orders import OrderState
from markets.queue import Trade
from markets.skips import Skip
from wire.errors import Problem


class OrderRequest(Struct, frozen=True, kw_only=True):
    """A limit order to buy."""

    client_id: str
    ticker: str
    side: Side
    price: Price
    count: Count
    expires: datetime
    fees: FeeTerms
    """What a simulated fill is charged. A real exchange sets its own."""
    post_only: bool = False
    """The exchange refuses it rather than let it take an offer."""


class OrderReport(Struct, frozen=True, kw_only=True):
    """The exchange's view of an order: resting, filled or cancelled (which includes expired)."""

    id: str
    client_id: str
    ticker: str
    side: Side
    price: Price
    state: OrderState
    filled: Count
    remaining: Count
    created: datetime
    shard: int | None = None
    updated: datetime | None = None
    """When it was last filled, changed or cancelled."""
    fees: Dollars = ZERO
    """On what has filled, if the exchange says."""


class FillReport(Struct, frozen=True, kw_only=True):
    """A purchase of `side`. A sale of YES is a purchase of NO."""

    id: str
    order_id: str
    ticker: str
    side: Side
    price: Price
    count: Count
    fee: Dollars
    taker: bool
    at: datetime


class Outlay(Struct, frozen=True):
    """What the account has spent in one market, by the exchange's own totals."""

    cost: Dollars
    """Purchases less sales, before fees."""
    fees: Dollars


class Holding(Struct, frozen=True):
    count: Count
    """Negative for NO."""
    updated: datetime | None = None
    outlay: Outlay | None = None


class Payout(Struct, frozen=True, kw_only=True):
    """What the whole account held in a market as it settled, and what it was paid."""

    count: Count
    """Negative for NO."""
    revenue: Dollars
    """To the cent."""
    at: datetime
    value: Price | None = None
    """Of YES."""
    outlay: Outlay | None = None
    """Right only if nothing was sold."""


class Statement(Struct, frozen=True, kw_only=True):
    """A complete reading of an account. If any page of it fails, there is no statement."""

    as_of: datetime
    """How fresh the exchange said that its records were, before they were read."""
    orders: Sequence[OrderReport]
    fills: Sequence[FillReport]
    holdings: Mapping[str, Holding] | None
    """By ticker, in unsettled markets. None for an account that nobody else can trade in."""
    unreadable: Mapping[str, str] = {}
    """The markets in which a row cannot be read, each with what is wrong."""
    unreadable_orders: Mapping[str, str] = {}
    """The tickers of the orders among those rows, by client id."""


class Rejected(Problem):
    """The exchange's definite no to an order or a cancel."""

    def __init__(self, message: str, code: str, *, general: bool = False) -> None:
        super().__init__(message)
        self.code = code
        """One of a fixed set of words, never the exchange's own text."""
        self.general = general
        """The next order would be refused too: a bad key, a region block, a pause, a rate limit."""


class Broker(Protocol):
    def place(self, request: OrderRequest) -> OrderReport:
        """Send the order, once. After any exception but `Rejected`, its outcome is unknown."""

    def cancel(self, order_id: str, ticker: str) -> Count | None:
        """The count that was taken off the book, or None if the order was not found there.

        After any exception but `Rejected`, its outcome is unknown.
        """

    def statement(self, since: datetime) -> Statement:
        """Every resting order, and every order and fill since `since`, whoever placed them."""

    def settlements(self, since: datetime) -> Mapping[str, Payout]:
        """By ticker. Old and unreadable records are left out."""

    def resting(self) -> Sequence[OrderReport]:
        """The resting orders that can be read. Unlike a statement, it proves nothing about any other."""

    def balances(self) -> Mapping[int, Dollars] | None:
        """Cash by shard, before resting orders. None where cash is no limit."""

    def notices(self) -> Sequence[str]:
        """What the operator must do to go on trading. Never raises a `Problem`."""

    def trades_wanted(self) -> Mapping[str, datetime]:
        """By ticker, the time from which it needs public trades to tell whether an order has filled."""

    def observe(self, books: Mapping[str, Book], trades: Mapping[str, Sequence[Trade]] | None = None) -> bool:
        """Show the broker this tick's books and trades. True if they are known to have filled an order."""


class Listing(Struct, frozen=True):
    contracts: Sequence[Contract]
    unreadable: Mapping[str, Skip]
    """By ticker. One bad market does not spoil the rest."""


class Venue(Protocol):
    def listing(self, series: str) -> Listing:
        """The open contracts of a series, with their fee terms."""

    def books(self, tickers: Collection[str]) -> Mapping[str, Book | Skip]:
        """A fresh book, or why there is none, for every ticker."""

    def trades(self, ticker: str, since: datetime) -> Sequence[Trade]:
        """Public trades on the book, oldest first, from about `since`. One request."""

    def lookup(self, tickers: Collection[str]) -> Mapping[str, Contract]:
        """Contracts in any state, archived too, without fees. Unknown or unreadable ones are left out."""

    def trading_shards(self) -> Collection[int]:
        """The shards that accept orders now."""
