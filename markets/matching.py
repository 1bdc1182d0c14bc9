"""The matching engine behind the paper broker and the simulator. It does no I/O and reads no clock."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct, field

from markets.book import Book
from markets.broker import FillReport, OrderReport, OrderRequest
from markets.contract import Side
from markets.fees import charge
from markets.money import ONE, ZERO, Count, Dollars, Price
from markets.orders import OrderState
from markets.queue import Queue, Trade


class WorkingOrder(Struct):
    """An order in the engine."""

    id: str
    request: OrderRequest
    created: datetime
    state: OrderState = OrderState.RESTING
    filled: Count = ZERO
    fills: int = 0
    shaved: Dollars = ZERO
    queue: Queue = field(default_factory=Queue)

    def __post_init__(self) -> None:
        self.queue.counted_to = max(self.queue.counted_to, self.created)

    @property
    def remaining(self) -> Count:
        return self.request.count - self.filled if self.state is OrderState.RESTING else ZERO

    def report(self) -> OrderReport:
        request = self.request
        return OrderReport(
            id=self.id,
            client_id=request.client_id,
            ticker=request.ticker,
            side=request.side,
            price=request.price,
            state=self.state,
            filled=self.filled,
            remaining=self.remaining,
            created=self.created,
        )


class Engine(Struct):
    """Fills one account's orders against books that never saw them."""

    resting: dict[str, WorkingOrder] = {}
    used: dict[str, dict[Side, dict[Price, Count]]] = {}
    """Displayed size that we have already bought: by ticker, the side that bid, and its price."""

    def place(
        self, order_id: str, request: OrderRequest, book: Book, now: datetime
    ) -> tuple[WorkingOrder, list[FillReport]]:
        """Take what the book offers up to the limit price, and rest the remainder behind other bids."""
        order = WorkingOrder(order_id, request, now, queue=Queue(_size_at(request, book)))
        self.resting[order_id] = order
        return order, self._match(order, book, now, taker=True)

    def cancel(self, order_id: str) -> Count | None:
        order = self.resting.pop(order_id, None)
        if order is None:
            return None
        removed, order.state = order.remaining, OrderState.CANCELLED
        return removed

    def expire(self, now: datetime) -> list[WorkingOrder]:
        expired = [order for order in self.resting.values() if order.request.expires < now]
        for order in expired:
            self.cancel(order.id)
        return expired

    def trades_wanted(self) -> dict[str, datetime]:
        """For each market in which an order rests, the time from which its public trades matter."""
        latest_first = sorted(self.resting.values(), key=lambda order: order.queue.counted_to, reverse=True)
        return {order.request.ticker: order.queue.counted_to for order in latest_first}

    def trade(self, ticker: str, trades: Sequence[Trade], now: datetime) -> list[FillReport]:
        """Take in public trades, oldest first. Those that were taken in before do not count again."""
        trades = [trade for trade in trades if trade.at <= now]
        waiting = self._in_turn(ticker) if trades else []
        fills = []
        for trade in trades:
            left = trade.count
            for order in waiting:
                request = order.request
                count = min(order.remaining, order.queue.advance(request.side, request.price, trade, left))
                if count and trade.at <= request.expires:
                    left -= count
                    fills.append(_fill(order, request.price, count, trade.at, taker=False))
        for order in waiting:
            order.queue.counted_to = max(order.queue.counted_to, trades[-1].at)
            self._retire_if_filled(order)
        return fills

    def quote(
        self, ticker: str, book: Book, now: datetime, trades: Sequence[Trade] | None = None
    ) -> list[FillReport]:
        """Take in a new book, and the trades that led to it, oldest first. They are None if not known.

        A resting order fills, at its own price, once the size ahead of it has traded or the market has
        gone through it.
        """
        if ticker not in self.used:
            return []
        for side, used in self.used[ticker].items():
            shown = dict(book.bids(side))
            self.used[ticker][side] = {p: min(size, shown[p]) for p, size in used.items() if p in shown}
        fills = self.trade(ticker, trades, now) if trades else []
        waiting = [order for order in self._in_turn(ticker) if now <= order.request.expires]
        for order in waiting:
            if trades is not None:
                order.queue.shorten(_size_at(order.request, book), now)
            fills += self._match(order, book, now, taker=False)
        if not waiting and not any(self.used[ticker].values()):
            del self.used[ticker]
        return fills

    def remainder(self, ticker: str, book: Book) -> Book:
        """The book less what we have bought from it."""
        for side, used in self.used.get(ticker, {}).items():
            book = book.without(side, used)
        return book

    def _match(self, order: WorkingOrder, book: Book, now: datetime, *, taker: bool) -> list[FillReport]:
        request, fills = order.request, []
        used = self.used.setdefault(request.ticker, {}).setdefault(request.side.other, {})
        for bid, size in book.bids(request.side.other):
            ask = ONE - bid
            if ask > request.price or (ask == request.price and not taker) or not order.remaining:
                break
            count = min(order.remaining, size - used.get(bid, ZERO))
            if count > ZERO:
                used[bid] = used.get(bid, ZERO) + count
                fills.append(_fill(order, ask if taker else request.price, count, now, taker=taker))
        self._retire_if_filled(order)
        return fills

    def _in_turn(self, ticker: str) -> list[WorkingOrder]:
        """By price, and then by time."""
        waiting = (order for order in self.resting.values() if order.request.ticker == ticker)
        return sorted(waiting, key=lambda order: -order.request.price)

    def _retire_if_filled(self, order: WorkingOrder) -> None:
        if not order.remaining:
            order.state = OrderState.FILLED
            del self.resting[order.id]


def _size_at(request: OrderRequest, book: Book) -> Count:
    return next((size for price, size in book.bids(request.side) if price == request.price), ZERO)


def _fill(order: WorkingOrder, price: Price, count: Count, now: datetime, *, taker: bool) -> FillReport:
    request = order.request
    fee, order.shaved = charge(price, count, request.fees, taker=taker, shaved=order.shaved)
    order.filled += count
    order.fills += 1
    return FillReport(
        id=f"{order.id}-{order.fills}",
        order_id=order.id,
        ticker=request.ticker,
        side=request.side,
        price=price,
        count=count,
        fee=fee,
        taker=taker,
        at=now,
    )
