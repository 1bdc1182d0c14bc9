"""The rest of the exchange account: the operator's own trading, strange orders, and positions that differ."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime, timedelta

from msgspec import Struct, field

from db.ledger import Ledger
from db.state import Document
from markets.broker import FillReport, Holding, OrderReport, Payout, Statement
from markets.contract import Contract, Side
from markets.kalshi.tickers import game_code
from markets.money import CASH_STEP, ONE, ZERO, Count, Dollars
from markets.orders import OrderState
from markets.skips import Reason
from strategy.accounting import entries
from strategy.accounting.position import Position
from strategy.rule.limits import UNRESOLVED, Committed, GameDays
from strategy.rule.opportunity import Opportunity
from trader.execution.corrections import withdraw_recounts
from trader.execution.executor import CLIENT_PREFIX, Executor
from trader.execution.payouts import Ownership, Payouts, compare_trades, enter_difference
from trader.execution.reconcile import LOOK_BACK, READ_LAG, UNADMITTED_LAG, Reading, reconcile
from trader.risk.inherited import Inherited, committed_by
from trader.risk.last_check import AccountView
from trader.risk.privacy import CashRounding
from trader.risk.stakes import own_stakes, unexplained_stakes
from trader.risk.unseen import UnseenOrders
from wire.clock import eastern_day
from wire.errors import Problem

EVER = datetime(2000, 1, 1, tzinfo=UTC)
LONG_LAG = timedelta(hours=1)


class Private(Struct):
    """Never public. Counts are by ticker, and negative for NO."""

    read_to: datetime | None = None
    manual: dict[str, Count] = {}
    """What the operator holds in markets where we have traded too."""
    flat_at: dict[str, datetime] = {}
    """In each of those markets, a time at which the operator is known to have held nothing."""
    differing_since: dict[str, datetime] = {}
    watched_from: datetime = EVER
    """The first reading, or the first after a break, in which another ledger may have traded."""
    inherited: Inherited = field(default_factory=Inherited)
    unseen: UnseenOrders = field(default_factory=UnseenOrders)
    ownership: Ownership = field(default_factory=Ownership)
    rounding: CashRounding = field(default_factory=CashRounding)

    @property
    def unread_from(self) -> datetime:
        """A new ledger reads the account's whole history, to find any ledger that came before it."""
        if self.read_to is None:
            return EVER
        resting = [order.created for order in self.inherited.unsettled.values() if order.remaining]
        return min([self.read_to - UNADMITTED_LAG, *resting, *self.unseen.days_placed])


PRIVATE = Document("account", Private)


def accept(
    ledger: Ledger,
    executor: Executor | None,
    private: Private,
    orders: list[str],
    differences: Mapping[str, Count],
    seq: int,
) -> None:
    """From now on, take these orders for inherited, and the exchange's counts for ours."""
    for client_id in orders:
        ledger.file(f"accepted:{client_id}", seq)
    for ticker, difference in differences.items():
        if executor:
            shared, outlay = ticker in private.ownership.shared, private.ownership.outlay(ticker)
            enter_difference(executor, ticker, difference, private.manual, shared, outlay)
        private.differing_since.pop(ticker, None)
    ledger.keep(PRIVATE, private)


class Account:
    """One complete reading of the exchange account. Making it reconciles the desk, or raises `FeedError`."""

    def __init__(
        self, executor: Executor, ledger: Ledger, private: Private, reviewed: Sequence[Position]
    ) -> None:
        """The reading goes back far enough to hold every trade of the `reviewed` positions."""
        self._executor, self._ledger, self._private = executor, ledger, private
        self._reading: Reading = reconcile(
            executor, min(private.unread_from, _first_order(reviewed, executor))
        )
        listed, self._foreign = self._by_ledger(self._reading.statement.orders)
        self._as_of = self._records_reach(listed)
        self._holdings: Mapping[str, Holding] = self._reading.statement.holdings or {}
        if executor.clock.now() - self._as_of > LONG_LAG:
            executor.warnings.append(
                "Kalshi's records of the account are over an hour behind, so your own trades may go unseen."
            )
        self._book_manual_fills()
        private.ownership.note(executor, self._reading.other_fills)
        compare_trades(executor, self._reading, private.ownership.shared)
        private.inherited.note(self._foreign, ledger)
        self._note_unseen(listed)
        if self._as_of - (private.read_to or EVER) > LONG_LAG:
            private.watched_from = executor.clock.now()
        private.read_to = self._as_of
        ledger.keep(PRIVATE, private)
        self._occupied = self._operators_games()

    def strange_orders(self) -> dict[str, str]:
        """Stakebook orders that this ledger did not place: their tickers, by client id."""
        unreadable = _unreadable_stakebook_orders(self._reading.statement)
        known = self._ledger.find([f"client:{client_id}" for client_id in unreadable])
        foreign = {key: ticker for key, ticker in unreadable.items() if f"client:{key}" not in known}
        return self._unaccepted(_tickers(self._foreign) | foreign)

    def committed_elsewhere(self, days: GameDays) -> Committed:
        """Such orders count toward every cap, and their games are left alone."""
        stakes = self._private.inherited.stakes(self._foreign, self._holdings, self._executor.clock.now())
        return committed_by(stakes, days)

    def view(self) -> AccountView:
        """Read the account again, for the last check. It books nothing, and may raise `FeedError`."""
        now, portfolio, private = self._executor.clock.now(), self._executor.portfolio, self._private
        statement = self._executor.broker.statement(now - LOOK_BACK)
        ours, foreign = self._by_ledger(statement.orders)
        holdings = statement.holdings or {}
        stakes = [*(own_stakes(portfolio, ours, holdings, now) | private.unseen.stakes()).values()]
        stakes += [*unexplained_stakes(stakes, holdings, private.manual, now)]
        return AccountView(
            stakes=stakes + private.inherited.stakes(foreign, holdings, now),
            has_strange_order=bool(self._unaccepted(_tickers(foreign))),
            has_unreadable_order=bool(_unreadable_stakebook_orders(statement)),
            as_of=statement.as_of,
            watched_from=private.watched_from,
        )

    def cancel_unwanted(self) -> None:
        """The next statement books their end. Where the listing was only stale, the cancel finds nothing."""
        self._executor.warnings += [
            f"Our order in {order.ticker} was raised or repeated outside Stakebook. What filled is booked "
            "as ours, the rest is cancelled, and its game is left alone."
            for order in self._reading.raised
        ]
        strange = self.strange_orders()
        accepted = [order for order in self._foreign if order.remaining and order.client_id not in strange]
        for order in self._reading.unwanted + accepted:
            try:
                self._executor.broker.cancel(order.id, order.ticker)
            except Problem as problem:
                self._executor.problems.append(("cancel", problem))

    def differing(self) -> dict[str, Count]:
        """The exchange's count less ours, wherever we have had an order that is not settled."""
        tickers = {p.ticker for p in self._executor.portfolio.positions.values() if p.value is None}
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
        disputed = self._private.ownership.disputed
        for ticker in (self._holdings.keys() & disputed.keys()) - self.differing().keys():
            del disputed[ticker]
        disputed |= {ticker: self._holdings.get(ticker, Holding(ZERO)) for ticker in lasting}
        self._ledger.keep(PRIVATE, self._private)
        return lasting

    def payouts(self, positions: Sequence[Position]) -> Mapping[str, Payout]:
        """What the account was paid since these positions began. May raise `FeedError`."""
        return self._executor.broker.settlements(_first_order(positions, self._executor)) if positions else {}

    def compare_payouts(self, positions: Sequence[Position], paid: Mapping[str, Payout]) -> None:
        """One that is newer than this reading waits, since the reading may lack its market's last trades."""
        early = {ticker for ticker, payout in paid.items() if payout.at > self._as_of}
        tickers = {position.ticker for position in positions} - early
        Payouts(self._executor, self._private.ownership, self._private.manual).compare(tickers, paid)

    def is_operators(self, ticker: str) -> bool:
        """Whether the account holds, bids on or has just traded anything on its game that is not ours."""
        return game_code(ticker) in self._occupied

    def rules_out(self, opportunity: Opportunity) -> bool:
        tickers = [route.contract.ticker for route in opportunity.routes]
        return any(self.is_operators(ticker) or ticker in self._private.differing_since for ticker in tickers)

    def affords(self, cost: Dollars, free: Dollars) -> bool:
        executor, today = self._executor, eastern_day(self._executor.clock.now())
        spent = executor.exposure.committed.get((Reason.DAY_CAP, today), ZERO)
        step = executor.rule.game_cap * executor.portfolio.bankroll(today)
        self._ledger.keep(PRIVATE, self._private)
        return self._private.rounding.affords(cost, free, spent, step, today)

    def spoken_for(self, shard: int) -> Dollars:
        resting = (order for order in self._reading.other_orders if order.shard in (None, shard))
        return sum(
            (order.remaining * order.price for order in resting if order.state is OrderState.RESTING), ZERO
        )

    def _note_unseen(self, listed: Collection[int]) -> None:
        executor, unseen, now = self._executor, self._private.unseen, self._executor.clock.now()
        unseen.note(executor.portfolio, listed, self._reading.statement.orders, now)
        if unseen.expired(now) > executor.rule.open_cap * executor.portfolio.bankroll(eastern_day(now)) / 2:
            executor.warnings.append(
                f"Kalshi has never shown {len(unseen.unproven)} of our orders, or any later one, so they "
                "still count toward open_cap. If its app does not have them, halt and resume to free it."
            )

    def _by_ledger(
        self, reports: Sequence[OrderReport]
    ) -> tuple[dict[int, list[OrderReport]], list[OrderReport]]:
        """This ledger's orders by their ids, and any other Stakebook ledger's."""
        filed = self._ledger.find(
            [f"client:{r.client_id}" for r in reports] + [f"order:{r.id}" for r in reports]
        )
        ours: dict[int, list[OrderReport]] = {}
        foreign = []
        # An absent order that turns up after its position was let go of cannot be booked any more.
        current = {order.id for p in self._executor.portfolio.positions.values() for order in p.orders}
        forgotten = self._private.unseen.unproven.keys() - current
        for report in reports:
            order_id = filed.get(f"order:{report.id}") or filed.get(f"client:{report.client_id}")
            if order_id and order_id not in forgotten:
                ours.setdefault(order_id, []).append(report)
            elif report.client_id.startswith(CLIENT_PREFIX):
                foreign.append(report)
        return ours, foreign

    def _unaccepted(self, orders: Mapping[str, str]) -> dict[str, str]:
        accepted = self._ledger.find([f"accepted:{client_id}" for client_id in orders])
        return {key: ticker for key, ticker in orders.items() if f"accepted:{key}" not in accepted}

    def _records_reach(self, listed: Collection[int]) -> datetime:
        """Whatever time the exchange gives, records that lack an order that it took are older than that."""
        now = self._executor.clock.now()
        unlisted = [
            order.at
            for position in self._executor.portfolio.positions.values()
            for order in position.orders
            if order.standing and order.state not in UNRESOLVED and order.id not in listed
        ]
        return min(
            [self._reading.statement.as_of, now, *(at for at in unlisted if now - at < UNADMITTED_LAG)]
        )

    def _difference(self, ticker: str) -> Count:
        held = self._holdings[ticker].count if ticker in self._holdings else ZERO
        ours = sum(p.side.signed(p.count) for p in self._positions(ticker) if p.value is None)
        return held - ours - self._private.manual.get(ticker, ZERO)

    def _positions(self, ticker: str) -> list[Position]:
        return [
            position for position in self._executor.portfolio.positions.values() if position.ticker == ticker
        ]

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
        ours = {position.ticker for position in self._executor.portfolio.open}
        tickers = [
            ticker for ticker, holding in self._holdings.items() if holding.count and ticker not in ours
        ]
        tickers += self._reading.statement.unreadable
        tickers += [order.ticker for order in self._reading.raised]
        tickers += [ticker for ticker, count in self._private.manual.items() if count]
        tickers += [order.ticker for order in self._reading.other_orders if order.state is OrderState.RESTING]
        tickers += [fill.ticker for fill in self._reading.other_fills if fill.at > self._as_of - READ_LAG]
        tickers += [
            position.ticker for position in self._executor.portfolio.positions.values() if position.exited
        ]
        return set(map(game_code, tickers))

    def _book_manual_fills(self) -> None:
        """We enter only markets that the operator is flat in, so their fills since are all that they hold."""
        private, entered = self._private, dict[str, datetime]()
        in_doubt = set()
        for position in self._executor.portfolio.positions.values():
            # A new market was entered on the last reading, however far that lagged behind our order.
            seen = min(position.orders[0].at, private.read_to or position.orders[0].at)
            entered.setdefault(position.ticker, private.flat_at.get(position.ticker, seen - READ_LAG))
            if any(order.state in UNRESOLVED for order in position.orders):
                in_doubt.add(position.ticker)
        private.flat_at = entered
        manual = private.manual = {t: count for t, count in private.manual.items() if t in entered}
        others = {order.id for order in self._reading.other_orders}
        fills = [
            fill
            for fill in self._reading.other_fills
            if fill.ticker in entered and fill.at >= entered[fill.ticker]
            # While an order of ours is unaccounted for, a fill of no listed order may be its own.
            if fill.ticker not in in_doubt or fill.order_id in others
        ]
        booked = self._ledger.find([f"manual:{fill.id}" for fill in fills])
        for fill in fills:
            if f"manual:{fill.id}" not in booked:
                withdraw_recounts(self._executor, fill.ticker, fill.at)
                theirs = manual.get(fill.ticker, ZERO)
                closed_their_own = min(fill.count, max(ZERO, fill.side.other.signed(theirs)))
                sold_ours = self._book_exit(fill, fill.count - closed_their_own)
                manual[fill.ticker] = theirs + fill.side.signed(fill.count - sold_ours)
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
            booked = position.bought - sum(order.filled - order.booked for order in position.orders)
            count = min(most - sold, position.count, booked - position.exited - later[position.side])
            if position.side is not fill.side and count > ZERO:
                fee = fill.fee if count == fill.count else (fill.fee * count / fill.count).quantize(CASH_STEP)
                price = ONE - fill.price
                # Nothing trades after its payout, whatever the exchange's clock says.
                at = min(fill.at, position.settled_at or fill.at)
                self._executor.book(entries.Exit, position, price=price, count=count, fee=fee, traded_at=at)
                sold += count
        return sold


def _tickers(orders: Sequence[OrderReport]) -> dict[str, str]:
    """By client id."""
    return {order.client_id: order.ticker for order in orders}


def _unreadable_stakebook_orders(statement: Statement) -> dict[str, str]:
    return {key: t for key, t in statement.unreadable_orders.items() if key.startswith(CLIENT_PREFIX)}


def _first_order(positions: Sequence[Position], executor: Executor) -> datetime:
    return min((position.orders[0].at for position in positions), default=executor.clock.now()) - READ_LAG
