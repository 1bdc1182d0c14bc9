"""The simulated exchange's trading rules, and the controls that a test or the demo steers it with."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from decimal import ROUND_FLOOR, Decimal

from msgspec.structs import replace

from markets.book import Book
from markets.broker import FillReport, OrderReport, OrderRequest
from markets.contract import Contract, Side
from markets.fees import FeeTerms, charge
from markets.matching import Engine, WorkingOrder
from markets.money import CASH_STEP, CENT, ONE, ZERO, Count, Dollars, Price
from markets.queue import Trade
from trader.simulator.account import Account, Order, Position, Restatement, Settlement, Transfer
from wire.clock import Clock

NEVER = datetime.max.replace(tzinfo=UTC)
STANDARD_FEES = FeeTerms("quadratic_with_maker_fees", ONE)
SHARDS = range(4)


class ApiError(Exception):
    """One of Kalshi's errors."""

    def __init__(self, status: int, code: str, details: str = "") -> None:
        super().__init__(code)
        self.status, self.code, self.details = status, code, details


@dataclass
class Market:
    contract: Contract
    listed: datetime
    status: str
    book: Book = field(default_factory=Book)
    """Other people's orders."""
    quotes: list[tuple[datetime, Price | None, Price | None]] = field(default_factory=list)
    trades: list[Trade] = field(default_factory=list)
    """Those made with `ExchangeState.trade`."""
    hidden: tuple[str, ...] = ()
    """Fields that its record lacks."""


class ExchangeState:
    def __init__(self, clock: Clock) -> None:
        self.clock = clock
        self.read_lag = timedelta(0)
        self.keeps_candles = False
        self.series_fees: dict[str, FeeTerms] = {}
        self.event_fees: dict[str, FeeTerms] = {}
        self.markets: dict[str, Market] = {}
        self.open_events: dict[str, dict[str, Market]] = {}
        """The markets of each event that has one still open."""
        self.paused: dict[int, bool] = {}
        """By shard: whether cancels are blocked too."""
        self.account = Account()
        self._engine = Engine()
        self._lock = threading.RLock()

    def fund(self, shard: int, amount: Dollars | int) -> None:
        with self.locked():
            self.account.deposit(Transfer(shard, Decimal(amount)))

    def list_contract(self, contract: Contract, book: Book | None = None) -> None:
        """A series takes the fees of its first contract. Other fees become an override on the event."""
        with self.locked() as now:
            terms = self.series_fees.setdefault(contract.series, contract.fees or STANDARD_FEES)
            if contract.fees not in (None, terms):
                self.event_fees[contract.event] = contract.fees or terms
            market = Market(contract, now, "active" if contract.active else "inactive")
            self.markets[contract.ticker] = market
            self.open_events.setdefault(contract.event, {})[contract.ticker] = market
            if book:
                self.set_book(contract.ticker, book)

    def set_book(self, ticker: str, book: Book) -> None:
        """Other people's orders. A resting order fills if they now go through its price."""
        with self.locked() as now:
            market = self.markets[ticker]
            market.book = book
            if self.keeps_candles:
                market.quotes.append((now, book.bid(Side.YES), book.ask(Side.YES)))
            self._match(market, now, None)

    def trade(self, ticker: str, taker: Side, yes_price: Price, count: Count | int) -> None:
        """Somebody else takes `count` in public. It reaches a resting order only past the size ahead."""
        with self.locked() as now:
            market = self.markets[ticker]
            market.trades.append(Trade(now, taker, yes_price, Decimal(count)))
            self._match(market, now, market.trades[-1:])

    def fill(self, order_id: str, count: Count | None = None) -> None:
        """Somebody trades `count` with a resting order, or all that is left of it."""
        with self.locked() as now:
            working = self._engine.resting[order_id]
            request = working.request
            through = ((ONE - request.price + CASH_STEP, count or working.remaining),)
            book = Book(no=through) if request.side is Side.YES else Book(yes=through)
            alone = Engine({order_id: working}, {request.ticker: {}})
            self._record(working, now, *alone.quote(request.ticker, book, now))
            if not working.remaining:
                del self._engine.resting[order_id]

    def set_status(self, ticker: str, status: str) -> None:
        """In Kalshi's words: `inactive`, `active`, `closed`, `determined`. Only a halt spares orders."""
        with self.locked() as now:
            market = self.markets[ticker]
            market.status = status
            if status != "inactive":
                for working in self._resting(ticker):
                    self._cancel(working, now)
            if status not in ("active", "inactive"):
                market.book = Book()
                self._engine.quote(ticker, market.book, now)
                siblings = self.open_events.get(market.contract.event, {}).values()
                if not any(sibling.status in ("active", "inactive") for sibling in siblings):
                    self.open_events.pop(market.contract.event, None)

    def settle(
        self, ticker: str, value: Price | int, *, paid: Dollars | None = None, hide: tuple[str, ...] = ()
    ) -> None:
        """Finalize a market, paying `value` for YES: 1, 0, or a fair price in between.

        Settling it again corrects it, and pays the difference. `paid` is what the account gets, if not
        what it is owed. `hide` names fields to leave out of the market, such as `settlement_value_dollars`.
        """
        with self.locked() as now:
            market, value, records = self.markets[ticker], Decimal(value), self.account.current
            self.set_status(ticker, "finalized")
            at = market.contract.settled_at or now
            market.contract = replace(market.contract, active=False, settlement=value, settled_at=at)
            market.hidden = hide
            earlier = records.settled.get(ticker)
            if position := earlier.position if earlier else records.positions.get(ticker):
                owed = sum((position.held(side) * side.price(value) for side in Side), ZERO)
                paid = owed.quantize(CASH_STEP, ROUND_FLOOR) if paid is None else paid
                transfer = Transfer(market.contract.shard, paid - (earlier.revenue if earlier else ZERO))
                self.account.record(now, Settlement(market.contract, position, paid, at), transfer)

    def restate(self, fill: FillReport, *, price: Price | None = None, fee: Dollars | None = None) -> None:
        """Change the price or the fee of a purchase, and charge the difference."""
        with self.locked() as now:
            new = replace(fill, price=price or fill.price, fee=fill.fee if fee is None else fee)
            self.account.record(now, Restatement(new))
            self.adjust(fill.ticker, cost=(new.price - fill.price) * fill.count, fee=new.fee - fill.fee)

    def adjust(self, ticker: str, count: Count | int = 0, cost: Dollars = ZERO, fee: Dollars = ZERO) -> None:
        """Add to a position's count, cost or fees with no trade, before or after it has settled."""
        with self.locked() as now:
            records = self.account.current
            settled = records.settled.get(ticker)
            held = settled.position if settled else records.positions[ticker]
            held = replace(held, count=held.count + count, cost=held.cost + cost, fees=held.fees + fee)
            transfer = Transfer(self.markets[ticker].contract.shard, -cost - fee)
            self.account.record(now, replace(settled, position=held) if settled else held, transfer)

    def pause(self, shard: int | None = None, *, cancels_too: bool = False) -> None:
        with self.locked() as now:
            self.paused.update(dict.fromkeys(SHARDS if shard is None else [shard], cancels_too))
            for order in list(self.account.current.resting.values()):
                if order.cancel_on_pause and order.report.shard in self.paused:
                    self._cancel(self._engine.resting[order.report.id], now)

    def resume(self) -> None:
        with self.locked():
            self.paused.clear()

    def place(
        self,
        ticker: str,
        side: Side,
        price: Price,
        count: Count | int,
        client_id: str = "",
        *,
        expires: datetime = NEVER,
        time_in_force: str = "good_till_canceled",
        post_only: bool = False,
        cancel_on_pause: bool = False,
        cancel_crossed: bool = False,
    ) -> OrderReport:
        """Buy `side` at its own price. Called directly, this is an operator's manual order."""
        with self.locked() as now:
            if ticker not in self.markets:
                raise ApiError(404, "market_not_found")
            market = self.markets[ticker]
            contract = market.contract
            fees = self.event_fees.get(contract.event, self.series_fees[contract.series])
            request = OrderRequest(
                client_id=client_id,
                ticker=ticker,
                side=side,
                price=price,
                count=Decimal(count),
                expires=expires,
                fees=fees if fees.known else STANDARD_FEES,
            )
            self._admit(market, request, now)
            offered = sum(size for ask, size in self.shown(ticker).asks(side) if ask <= price)
            if post_only and offered:
                raise ApiError(400, "invalid_order", "post only cross")
            if time_in_force == "fill_or_kill" and offered < count:
                raise ApiError(409, "fill_or_kill_insufficient_resting_volume")
            book, stopped = self._short_of_own_orders(market, request, now, cancel_crossed)
            order_id = f"00000000-0000-4000-8000-{len(self.account.current.orders) + 1:012d}"
            working, fills = self._engine.place(order_id, request, book, now)
            if stopped or time_in_force != "good_till_canceled":
                self._engine.cancel(order_id)
            report = replace(working.report(), shard=contract.shard, updated=now)
            self.account.record(now, Order(report, request.count, now, cancel_on_pause))
            self._record(working, now, *fills)
            return report

    def cancel(self, order_id: str, shard: int | None = None) -> Count:
        with self.locked() as now:
            order = self.account.current.resting.get(order_id)
            if order is None or shard not in (None, order.report.shard):
                raise ApiError(404, "not_found")
            if self.paused.get(order.report.shard or 0):
                raise ApiError(409, "exchange_is_paused")
            self._cancel(self._engine.resting[order_id], now)
            return order.report.remaining

    @property
    def orders(self) -> list[OrderReport]:
        """Every order, oldest first. Like the other inspections, it is not subject to the read lag."""
        with self.locked():
            return [order.report for order in self.account.current.orders.values()]

    @property
    def fills(self) -> list[FillReport]:
        return list(self.account.current.fills)

    @property
    def positions(self) -> dict[str, Count]:
        """What is held in unsettled markets, negative for NO."""
        with self.locked():
            return {
                ticker: held.count for ticker, held in self.account.current.positions.items() if held.count
            }

    def cash(self, shard: int | None = None) -> Dollars:
        cash = self.account.current.cash
        return sum(cash.values(), ZERO) if shard is None else cash.get(shard, ZERO)

    def shown(self, ticker: str) -> Book:
        """The public book: other people's orders less what the account took, and the account's own."""
        book = self.markets[ticker].book
        if ticker not in self._engine.used:
            return book
        book = self._engine.remainder(ticker, book)
        sizes = {side: dict(book.bids(side)) for side in Side}
        for working in self._resting(ticker):
            levels, price = sizes[working.request.side], working.request.price
            levels[price] = levels.get(price, ZERO) + working.remaining
        return Book.of(sizes[Side.YES].items(), sizes[Side.NO].items())

    @contextmanager
    def locked(self) -> Iterator[datetime]:
        """Sole use of the exchange, with the orders that have run out by now expired."""
        with self._lock:
            now = self.clock.now()
            for working in sorted(self._engine.expire(now), key=lambda working: working.request.expires):
                self._record(working, working.request.expires)
            yield now

    def _match(self, market: Market, now: datetime, trades: list[Trade] | None) -> None:
        if market.status == "active" and market.contract.shard not in self.paused:
            before = dict(self._engine.resting)
            for fill in self._engine.quote(market.contract.ticker, market.book, now, trades):
                self._record(before[fill.order_id], now, fill)

    def _admit(self, market: Market, request: OrderRequest, now: datetime) -> None:
        shard, records = market.contract.shard, self.account.current
        if shard in self.paused:
            raise ApiError(409, "exchange_is_paused" if self.paused[shard] else "trading_is_paused")
        if market.status != "active":
            raise ApiError(409, "market_inactive")
        if not ZERO < request.price < ONE or request.price % CENT:
            raise ApiError(400, "invalid_price")
        if request.count <= ZERO or request.count % CENT:
            raise ApiError(400, "invalid_order_size")
        if request.expires <= now:
            raise ApiError(400, "EXPIRED_TIMESTAMP")
        resting = [order.report for order in records.resting.values() if order.report.shard == shard]
        if request.client_id and any(order.client_id == request.client_id for order in resting):
            raise ApiError(409, "order_already_exists")
        if shard not in records.cash:
            raise ApiError(404, "insufficient_shard_balance")
        position = records.positions.get(request.ticker)
        opening = max(ZERO, request.count - (position.held(request.side.other) if position else ZERO))
        needed = opening * request.price + charge(request.price, opening, request.fees)[0]
        if opening and needed + sum(order.price * order.remaining for order in resting) > records.cash[shard]:
            raise ApiError(400, "insufficient_balance")

    def _short_of_own_orders(
        self, market: Market, request: OrderRequest, now: datetime, cancel_crossed: bool
    ) -> tuple[Book, bool]:
        """The book that an order can reach before meeting its own account's, and whether it meets one."""
        other = request.side.other
        crossed = [
            working
            for working in self._resting(request.ticker)
            if working.request.side is other and working.request.price + request.price >= ONE
        ]
        if cancel_crossed or not crossed:
            for working in crossed:
                self._cancel(working, now)
            return market.book, False
        best = max(working.request.price for working in crossed)
        return market.book.without(
            other, {bid: size for bid, size in market.book.bids(other) if bid < best}
        ), True

    def _resting(self, ticker: str) -> list[WorkingOrder]:
        return [working for working in self._engine.resting.values() if working.request.ticker == ticker]

    def _cancel(self, working: WorkingOrder, now: datetime) -> None:
        self._engine.cancel(working.id)
        self._record(working, now)

    def _record(self, working: WorkingOrder, at: datetime, *fills: FillReport) -> None:
        records, ticker = self.account.current, working.request.ticker
        shard, order = self.markets[ticker].contract.shard, records.orders[working.id]
        report = replace(working.report(), shard=shard, updated=at)
        self.account.record(at, replace(order, report=report, updated=at, fills=order.fills + fills))
        for fill in fills:
            position, cash = records.positions.get(ticker, Position(ticker, at)).after(fill)
            self.account.record(at, fill, position, Transfer(shard, cash))
