"""The paper broker: the matching engine, fed with real books."""

from collections.abc import Callable, Mapping, Sequence
from datetime import datetime

from msgspec import Struct, field

from markets.book import Book
from markets.broker import FillReport, OrderReport, OrderRequest, Payout, Statement
from markets.matching import Engine
from markets.money import Count
from markets.queue import Trade
from wire.clock import Clock


class PaperAccount(Struct):
    """It is stored in the ledger's transaction, so each change is reported once and then dropped."""

    engine: Engine = field(default_factory=Engine)
    orders: dict[str, OrderReport] = {}
    fills: list[FillReport] = []
    lapses: dict[str, datetime] = {}
    """By ticker: when its last order expires, and the depth that we used stops mattering."""


class PaperBroker:
    def __init__(
        self, clock: Clock, account: PaperAccount, changed: Callable[[], None] = lambda: None
    ) -> None:
        self._clock = clock
        self._account = account
        self._changed = changed
        self._books: dict[str, Book] = {}
        self._next_lapse: datetime | None = clock.now()

    def place(self, request: OrderRequest) -> OrderReport:
        account = self._account
        order, fills = account.engine.place(
            request.client_id, request, self._books[request.ticker], self._clock.now()
        )
        account.fills += fills
        account.orders[order.id] = report = order.report()
        account.lapses[request.ticker] = max(
            request.expires, account.lapses.get(request.ticker, request.expires)
        )
        self._next_lapse = min(request.expires, self._next_lapse or request.expires)
        self._changed()
        return report

    def cancel(self, order_id: str, ticker: str) -> Count | None:
        self._changed()
        return self._account.engine.cancel(order_id)

    def statement(self, since: datetime) -> Statement:
        account, now = self._account, self._clock.now()
        self._expire(now)
        changes = Statement(
            as_of=now, orders=list(account.orders.values()), fills=account.fills, holdings=None
        )
        if account.orders or account.fills:
            account.orders, account.fills = {}, []
            self._changed()
        return changes

    def settlements(self, since: datetime) -> dict[str, Payout]:
        """A paper position is paid its market's value, so there is no second record."""
        return {}

    def resting(self) -> list[OrderReport]:
        return [order.report() for order in self._account.engine.resting.values()]

    def balances(self) -> None:
        return None

    def notices(self) -> list[str]:
        return []

    def trades_wanted(self) -> dict[str, datetime]:
        return self._account.engine.trades_wanted()

    def observe(self, books: Mapping[str, Book], trades: Mapping[str, Sequence[Trade]] | None = None) -> bool:
        account, now = self._account, self._clock.now()
        self._books.update(books)
        trades = trades or {}
        # Before orders expire, since one may have filled in its last minutes.
        for ticker, made in trades.items():
            if made and ticker in account.engine.used:
                account.fills += account.engine.trade(ticker, made, now)
                self._changed()
        self._expire(now)
        for ticker, book in books.items():
            if ticker in account.engine.used:
                account.fills += account.engine.quote(ticker, book, now, trades.get(ticker))
                self._changed()
        return bool(account.fills or account.orders)

    def _expire(self, now: datetime) -> None:
        if self._next_lapse is None or now < self._next_lapse:
            return
        account = self._account
        expired = account.engine.expire(now)
        account.orders |= {order.id: order.report() for order in expired}
        lapsed = [ticker for ticker, lapse in account.lapses.items() if lapse < now]
        for ticker in lapsed:
            del account.lapses[ticker]
            account.engine.used.pop(ticker, None)
        resting = (order.request.expires for order in account.engine.resting.values())
        self._next_lapse = min((*account.lapses.values(), *resting), default=None)
        if expired or lapsed:
            self._changed()
