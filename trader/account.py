"""The rest of the exchange account: the operator's own trading, strange orders, and positions that differ."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime, timedelta

from msgspec import Struct

from db.ledger import Ledger
from db.state import Document
from markets.broker import FillReport, Holding, OrderReport
from markets.contract import Contract, Side
from markets.fees import unit_cost
from markets.kalshi.tickers import game_code, game_day
from markets.money import CASH_STEP, ONE, ZERO, Count, Dollars
from markets.orders import OrderState
from markets.skips import Reason
from strategy import entries
from strategy.limits import Committed
from strategy.offer import Offer
from strategy.position import Position
from trader.desk import CLIENT_PREFIX, Desk
from trader.reconcile import READ_LAG, Reading, reconcile
from wire.clock import eastern_day
from wire.errors import Problem


class Private(Struct):
    """Never public. Counts are by ticker, and negative for NO."""

    read_to: datetime | None = None
    manual: dict[str, Count] = {}
    """What the operator holds in markets where we have traded too."""
    flat_at: dict[str, datetime] = {}
    """In each of those markets, a time at which the operator is known to have held nothing."""
    differing_since: dict[str, datetime] = {}


PRIVATE = Document("account", Private)


def accept(
    ledger: Ledger, private: Private, orders: list[str], differences: Mapping[str, Count], seq: int
) -> None:
    """From now on, take these for the operator's own."""
    for client_id in orders:
        ledger.file(f"accepted:{client_id}", seq)
    for ticker, difference in differences.items():
        private.manual[ticker] = private.manual.get(ticker, ZERO) + difference
        private.differing_since.pop(ticker, None)
    ledger.keep(PRIVATE, private)


class Account:
    """One complete reading of the exchange account. Making it reconciles the desk, or raises `FeedError`."""

    def __init__(self, desk: Desk, ledger: Ledger, private: Private) -> None:
        self._desk, self._ledger, self._private = desk, ledger, private
        since = private.read_to - READ_LAG if private.read_to else None
        self._reading: Reading = reconcile(desk, since)
        self._as_of = self._reading.statement.as_of
        self._holdings: Mapping[str, Holding] = self._reading.statement.holdings or {}
        if desk.clock.now() - self._as_of > timedelta(hours=1):
            desk.warnings.append(
                "Kalshi's records of the account are over an hour behind, so your own trades may go unseen."
            )
        self._book_manual_fills()
        private.read_to = min(self._as_of, desk.clock.now())
        ledger.keep(PRIVATE, private)
        self._occupied = self._operators_games()

    def strange_orders(self) -> dict[str, str]:
        """Stakebook orders that this ledger did not place: their tickers, by client id."""
        orders = [o for o in self._other_ledgers_orders() if o.remaining or o.created >= self._reading.since]
        accepted = self._ledger.find([f"accepted:{order.client_id}" for order in orders])
        return {
            order.client_id: order.ticker for order in orders if f"accepted:{order.client_id}" not in accepted
        }

    def committed_elsewhere(self) -> Committed:
        """Such orders count toward the caps on a day and a date. Their games are left alone altogether."""
        committed: dict[tuple[Reason, object], Dollars] = defaultdict(Dollars)
        for order in self._other_ledgers_orders():
            amount = (order.filled + order.remaining) * unit_cost(order.price, ONE)
            committed[Reason.DAY_CAP, eastern_day(order.created)] += amount
            committed[Reason.DATE_CAP, game_day(game_code(order.ticker))] += amount
        return committed

    def cancel_unwanted(self) -> None:
        """The next statement books their end. Where the listing was only stale, the cancel finds nothing."""
        self._desk.warnings += [
            f"Our order in {order.ticker} was raised or repeated outside Stakebook. What filled is booked "
            "as ours, the rest is cancelled, and its game is left alone."
            for order in self._reading.raised
        ]
        for order in self._reading.unwanted:
            try:
                self._desk.broker.cancel(order.id, order.ticker)
            except Problem as problem:
                self._desk.problems.append(("cancel", problem))

    def differing(self) -> dict[str, Count]:
        """The exchange's count less ours, wherever we have had an order that is not settled."""
        tickers = {p.ticker for p in self._desk.portfolio.positions.values() if p.value is None}
        return {ticker: difference for ticker in tickers if (difference := self._difference(ticker))}

    def differences(self, contracts: Mapping[str, Contract]) -> dict[str, Count]:
        """Those that neither read lag nor a settlement explains."""
        lasting, since = {}, {}
        for ticker, difference in self.differing().items():
            contract = contracts.get(ticker)
            if contract and contract.finalized:
                continue
            # A later trade may be why they differ now, whatever the cause was before.
            since[ticker] = max(
                self._private.differing_since.get(ticker, self._as_of), self._last_trade(ticker)
            )
            if contract and (
                self._as_of - since[ticker] >= READ_LAG or (contract.active and self._is_quiet(ticker))
            ):
                lasting[ticker] = difference
        self._private.differing_since = since
        self._ledger.keep(PRIVATE, self._private)
        return lasting

    def is_operators(self, ticker: str) -> bool:
        """Whether the account holds, bids on or has just traded anything on its game that is not ours."""
        return game_code(ticker) in self._occupied

    def rules_out(self, offer: Offer) -> bool:
        tickers = [route.contract.ticker for route in offer.routes]
        return any(self.is_operators(ticker) or ticker in self._private.differing_since for ticker in tickers)

    def spoken_for(self, shard: int) -> Dollars:
        resting = (order for order in self._reading.other_orders if order.shard in (None, shard))
        return sum(
            (order.remaining * order.price for order in resting if order.state is OrderState.RESTING), ZERO
        )

    def _other_ledgers_orders(self) -> list[OrderReport]:
        return [order for order in self._reading.other_orders if order.client_id.startswith(CLIENT_PREFIX)]

    def _difference(self, ticker: str) -> Count:
        held = self._holdings[ticker].count if ticker in self._holdings else ZERO
        ours = sum(_signed(p.side, p.count) for p in self._positions(ticker) if p.value is None)
        return held - ours - self._private.manual.get(ticker, ZERO)

    def _positions(self, ticker: str) -> list[Position]:
        return [position for position in self._desk.portfolio.positions.values() if position.ticker == ticker]

    def _last_trade(self, ticker: str) -> datetime:
        """When we last sent an order in this market, or anyone on the account last had a fill in it."""
        times = [order.at for position in self._positions(ticker) for order in position.orders]
        return max(times + [fill.at for fill in self._reading.statement.fills if fill.ticker == ticker])

    def _is_quiet(self, ticker: str) -> bool:
        orders = [order for position in self._positions(ticker) for order in position.orders]
        times = [self._last_trade(ticker)]
        if (holding := self._holdings.get(ticker)) and holding.updated:
            times.append(holding.updated)
        return not any(order.pending for order in orders) and self._as_of - max(times) >= READ_LAG

    def _operators_games(self) -> set[str]:
        ours = {position.ticker for position in self._desk.portfolio.open}
        tickers = [
            ticker for ticker, holding in self._holdings.items() if holding.count and ticker not in ours
        ]
        tickers += self._reading.statement.unreadable
        tickers += [order.ticker for order in self._reading.raised]
        tickers += [ticker for ticker, count in self._private.manual.items() if count]
        tickers += [order.ticker for order in self._reading.other_orders if order.state is OrderState.RESTING]
        tickers += [fill.ticker for fill in self._reading.other_fills if fill.at > self._as_of - READ_LAG]
        tickers += [
            position.ticker for position in self._desk.portfolio.positions.values() if position.exited
        ]
        return set(map(game_code, tickers))

    def _book_manual_fills(self) -> None:
        """We enter only markets that the operator is flat in, so their fills since are all that they hold."""
        private, entered = self._private, dict[str, datetime]()
        in_doubt = set()
        for position in self._desk.portfolio.positions.values():
            # A new market was entered on the last reading, however far that lagged behind our order.
            seen = min(position.orders[0].at, private.read_to or position.orders[0].at)
            entered.setdefault(position.ticker, private.flat_at.get(position.ticker, seen - READ_LAG))
            if any(order.state is OrderState.UNKNOWN for order in position.orders):
                in_doubt.add(position.ticker)
        private.flat_at = entered
        manual = private.manual = {t: count for t, count in private.manual.items() if t in entered}
        fills = [
            fill
            for fill in self._reading.other_fills
            # While an order of ours is unaccounted for, an unclaimed fill may be its own.
            if fill.ticker in entered and fill.ticker not in in_doubt and fill.at >= entered[fill.ticker]
        ]
        booked = self._ledger.find([f"manual:{fill.id}" for fill in fills])
        for fill in fills:
            if f"manual:{fill.id}" not in booked:
                theirs = manual.get(fill.ticker, ZERO)
                closed_their_own = min(fill.count, max(ZERO, _signed(fill.side.other, theirs)))
                sold_ours = self._book_exit(fill, fill.count - closed_their_own)
                manual[fill.ticker] = theirs + _signed(fill.side, fill.count - sold_ours)
                self._ledger.file(f"manual:{fill.id}", self._ledger.seq)

    def _book_exit(self, fill: FillReport, most: Count) -> Count:
        """Kalshi nets YES against NO, so buying the other side sells what we held at that moment."""
        others = {other.id for other in self._reading.other_fills}
        later: dict[Side, Count] = defaultdict(Count)
        for ours in self._reading.statement.fills:
            if ours.ticker == fill.ticker and ours.at > fill.at and ours.id not in others:
                later[ours.side] += ours.count
        sold = ZERO
        for position in self._positions(fill.ticker):
            # Contracts whose fills are not listed yet were bought after any fill that is.
            booked = sum(order.booked for order in position.orders)
            count = min(most - sold, booked - position.exited - later[position.side])
            if position.side is not fill.side and count > ZERO:
                fee = fill.fee if count == fill.count else (fill.fee * count / fill.count).quantize(CASH_STEP)
                price = ONE - fill.price
                self._desk.book(entries.Exit, position, price=price, count=count, fee=fee, traded_at=fill.at)
                sold += count
        return sold


def _signed(side: Side, count: Count) -> Count:
    return count if side is Side.YES else -count
