"""The exchange account, which the operator and other ledgers may trade in too."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from db.ledger import Ledger
from markets.broker import OrderReport, Payout
from markets.kalshi.tickers import game_code
from markets.money import ZERO, Dollars
from markets.orders import OrderState
from strategy.accounting.position import Position
from strategy.rule.limits import UNRESOLVED, Committed, GameDays
from strategy.rule.opportunity import Opportunity
from trader.execution.account_state import PRIVATE, Private
from trader.execution.executor import Executor
from trader.execution.manual_trades import book_manual_fills, operators_games
from trader.execution.other_ledgers import by_ledger, strange_orders, unreadable_orders
from trader.execution.payouts import Payouts, compare_trades
from trader.execution.reconcile import Reading, reconcile
from trader.risk.inherited import committed_by
from trader.risk.proposal import AccountView
from trader.risk.read_lag import LONG_LAG, LOOK_BACK, READ_LAG, UNADMITTED_LAG
from trader.risk.stakes import own_stakes, unexplained_stakes, unlisted_stakes
from wire.clock import eastern_day


@dataclass(frozen=True)
class Account:
    """One complete reading of the exchange account, as `reconcile_account` returns it."""

    executor: Executor
    ledger: Ledger
    private: Private
    reading: Reading
    as_of: datetime
    """How far the exchange's records reach."""
    foreign: Sequence[OrderReport]
    """Other Stakebook ledgers' orders."""
    strange: Mapping[str, str]
    """Those of them that the operator has not accepted: their tickers, by client id."""
    operators_games: Collection[str]

    def warn_of_lag(self) -> None:
        """If orders must wait for the records, and for more than an ordinary delay."""
        now = self.executor.clock.now()
        if self.reading.statement.as_of < min(self.private.must_reach, now - READ_LAG):
            self.executor.warnings.append(
                "No real order is placed until Kalshi's records of the account catch up, since they "
                "may still lack another ledger's orders."
            )

    def is_operators(self, ticker: str) -> bool:
        return game_code(ticker) in self.operators_games

    def rules_out(self, opportunity: Opportunity) -> bool:
        tickers = [route.contract.ticker for route in opportunity.routes]
        return any(self.is_operators(ticker) or ticker in self.private.differing_since for ticker in tickers)

    def committed_elsewhere(self, days: GameDays) -> Committed:
        """Other ledgers' orders count toward every cap, and their games are left alone."""
        stakes = self.private.inherited.stakes(self.foreign, self.reading.holdings, self.executor.clock.now())
        return committed_by(stakes, days)

    def view(self, balances: Mapping[int, Dollars]) -> AccountView:
        """Read the account again, for the pre-trade check. It books nothing, and may raise `FeedError`."""
        executor = self.executor
        private = self.private
        now = executor.clock.now()
        statement = executor.broker.statement(now - LOOK_BACK)
        ours, foreign = by_ledger(executor, private, statement.orders)
        holdings = statement.holdings or {}
        stakes = [*(own_stakes(executor.portfolio, ours, holdings, now) | private.unseen.stakes()).values()]
        stakes += [*unexplained_stakes(stakes, holdings, private.manual, now)]
        private.strange |= strange_orders(self.ledger, foreign, {})
        private.trial.note(ours)
        self.ledger.keep(PRIVATE, private)  # The rounding, too, remembers the first shortage of cash.
        return AccountView(
            stakes=stakes + private.inherited.stakes(foreign, holdings, now),
            unlisted=unlisted_stakes(executor.portfolio, ours, now),
            has_strange_order=bool(private.strange),
            has_unreadable_order=bool(unreadable_orders(statement)),
            as_of=statement.as_of,
            must_reach=private.must_reach,
            is_on_trial=private.trial.is_on,
            awaits_trial_order=private.trial.is_waiting(executor.portfolio, now),
            free_cash={shard: cash - self._spoken_for(shard) for shard, cash in balances.items()},
            committed=executor.exposure.committed,
            rounding=private.rounding,
        )

    def cancel_unwanted(self) -> None:
        """The next statement books their end. Where the listing was only stale, the cancel finds nothing."""
        self.executor.warnings += [
            f"Our order in {order.ticker} was raised or repeated outside Stakebook. What filled is booked "
            "as ours, the rest is cancelled, and its game is left alone."
            for order in self.reading.raised
        ]
        accepted = [
            order for order in self.foreign if order.remaining and order.client_id not in self.strange
        ]
        for order in self.reading.unwanted + accepted:
            receipt = f"order:{order.id}"
            number = self.executor.journal.find([receipt]).get(receipt)
            self.executor.send_cancel(order.id, order.ticker, number)

    def payouts(self, positions: Sequence[Position]) -> Mapping[str, Payout]:
        """What the account was paid since these positions began. May raise `FeedError`."""
        return self.executor.broker.settlements(_first_order(positions, self.executor)) if positions else {}

    def compare_payouts(self, positions: Sequence[Position], paid: Mapping[str, Payout]) -> None:
        """One that is newer than this reading waits, since the reading may lack its market's last trades."""
        early = {ticker for ticker, payout in paid.items() if payout.at > self.as_of}
        tickers = {position.ticker for position in positions} - early
        Payouts(self.executor, self.private.ownership, self.private.manual).compare(tickers, paid)

    def _spoken_for(self, shard: int) -> Dollars:
        """The cash on a shard that our unfinished orders and other people's resting orders hold."""
        ours = [
            (order.pending + order.filled - order.booked) * order.cost
            for position, order in self.executor.exposure.unfinished
            if position.shard == shard
        ]
        theirs = [
            order.remaining * order.price
            for order in self.reading.other_orders
            if order.shard in (None, shard) and order.state is OrderState.RESTING
        ]
        return sum(ours + theirs, ZERO)


def reconcile_account(
    executor: Executor, ledger: Ledger, private: Private, reviewed: Sequence[Position]
) -> Account:
    """Read the account, back to the first trade of the `reviewed` positions, and book what it shows.

    Raises `FeedError` if it cannot be read whole.
    """
    reading = reconcile(executor, min(private.unread_from, _first_order(reviewed, executor)))
    listed, foreign = by_ledger(executor, private, reading.statement.orders)
    now = executor.clock.now()
    as_of = _records_reach(executor, reading, listed, now)
    if now - as_of > LONG_LAG:
        executor.warnings.append(
            "Kalshi's records of the account are over an hour behind, so your own trades may go unseen."
        )
    book_manual_fills(executor, reading, private)
    private.ownership.note(executor, reading.other_fills)
    compare_trades(executor, reading, private.ownership.shared)
    private.inherited.note(foreign, ledger, eastern_day(now))
    private.unseen.note(executor.portfolio, listed, reading.statement.orders, now)
    if (
        private.unseen.expired(now)
        > executor.rule.open_cap * executor.portfolio.bankroll(eastern_day(now)) / 2
    ):
        executor.warnings.append(
            f"Kalshi has never shown {len(private.unseen.unproven)} of our orders, or any later one, so they "
            "still count toward open_cap. If its app does not have them, halt and resume to free it."
        )
    private.trial.note(listed)
    private.note_reading(as_of, now)
    ledger.keep(PRIVATE, private)
    games = operators_games(executor, reading, private, as_of)
    strange = private.strange | strange_orders(ledger, foreign, unreadable_orders(reading.statement))
    private.strange = {}
    return Account(executor, ledger, private, reading, as_of, foreign, strange, games)


def _records_reach(executor: Executor, reading: Reading, listed: Collection[int], now: datetime) -> datetime:
    """Whatever time the exchange gives, records that lack an order that it took are older than that."""
    unlisted = [
        order.at
        for position in executor.portfolio.positions.values()
        for order in position.orders
        if order.standing and order.state not in UNRESOLVED and order.id not in listed
    ]
    return min([reading.statement.as_of, now, *(at for at in unlisted if now - at < UNADMITTED_LAG)])


def _first_order(positions: Sequence[Position], executor: Executor) -> datetime:
    return min((position.orders[0].at for position in positions), default=executor.clock.now()) - READ_LAG
