"""An executor: one portfolio, the broker that it trades through, and the journal that records it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from markets.broker import Broker, OrderReport, Rejected
from markets.money import ZERO, Count, Dollars
from markets.orders import OrderState
from markets.paper import PaperBroker
from strategy.accounting import entries
from strategy.accounting.journal import E
from strategy.accounting.portfolio import Portfolio, reported
from strategy.accounting.position import Order, Position
from strategy.audit.invalid import InvalidEntry
from strategy.rule.config import PortfolioConfig
from strategy.rule.entry_writer import EntryWriter
from strategy.rule.limits import Committed, Exposure, GameDays
from trader.execution.outside_cancels import CancelWatch
from wire.errors import Malformed, Problem

CLIENT_PREFIX = "stakebook-"
"""Starts every client order id of ours."""


class Executor:
    def __init__(
        self, writer: EntryWriter, name: str, broker: Broker, watch: CancelWatch | None = None
    ) -> None:
        self.writer = writer
        self.journal = writer.journal
        self.clock = writer.clock
        self.name = name
        self.key = writer.mode.key(name)
        self.take_rule()
        self.broker = broker
        self.watch = watch
        """Of an account in which someone else can cancel orders."""
        self.is_real = not isinstance(broker, PaperBroker)
        self.problems: list[tuple[str, Problem]] = []
        """Failures that did not stop the rest of its work, each with the step that met it."""
        self.warnings: list[str] = []
        self.placed = 0
        """How many orders its broker has accepted. One bet can take more than one."""
        self.tried_cancelling: set[int] = set()
        self._exposure = Exposure(Portfolio(mode=writer.mode, name=name))

    def take_rule(self) -> None:
        """Its writer's, with the portfolio's own limits. One that has left the rule trades nothing more."""
        self.config = self.writer.rule.portfolios.get(self.name) or PortfolioConfig(families=())
        self.rule = self.writer.rule.for_portfolio(self.config)

    @property
    def exposure(self) -> Exposure:
        portfolio = self.journal.portfolios.get(self.key)
        if portfolio is not None and portfolio is not self._exposure.portfolio:
            self._exposure = self._exposure.after(portfolio)
        return self._exposure

    def follow(self, days: GameDays, elsewhere: Committed | None = None) -> None:
        """Count open bets toward the dates that their games are now on, as well as their first."""
        self._exposure = Exposure(self.portfolio, days, elsewhere)

    @property
    def portfolio(self) -> Portfolio:
        return self.exposure.portfolio

    def positions_in(self, ticker: str) -> list[Position]:
        return [position for position in self.portfolio.positions.values() if position.ticker == ticker]

    def fund(self, allotted: Dollars) -> None:
        exists = self.key in self.journal.portfolios
        amount = allotted - self.portfolio.allotted
        if amount or not exists:
            self.writer.record(entries.Deposit(portfolio=self.name, amount=amount, deferred=exists))

    def book(self, kind: type[E], position: Position, **fields: Any) -> E:
        """Record an entry about a position, under the fingerprint of its latest order."""
        return self.writer.record(self.draft(kind, position, fields), under=position.orders[-1].protocol)

    @contextmanager
    def unless_invalid(self, position: Position) -> Iterator[None]:
        """Nonsense from the exchange about one position fails the tick, but holds up no other's entries."""
        try:
            yield
        except InvalidEntry as invalid:
            message = f"What the exchange says of {position.ticker} cannot be entered: {invalid.fault}"
            self.problems.append(("reconcile", Malformed(message)))

    def move(
        self,
        position: Position,
        order: Order,
        state: OrderState,
        *,
        filled: Count = ZERO,
        dead: Count = ZERO,
        reason: str | None = None,
        refused: bool = False,
    ) -> None:
        """Record an order's new state, unless the report is stale."""
        if filled > max(order.count, order.filled):
            reason = entries.RAISED
        fields = {
            "order": order.id,
            "state": state,
            "filled": filled,
            "dead": dead,
            "reason": reason,
            "refused": refused,
        }
        entry = self.draft(entries.ORDER_UPDATES[state], position, fields)
        if reported(order, entry) != order:
            with self.unless_invalid(position):
                self.writer.record(entry, under=order.protocol)

    def adopt(self, position: Position, order: Order, report: OrderReport) -> None:
        """Take the exchange's word on one of our orders."""
        state = report.state
        dead = ZERO if state is OrderState.RESTING else max(ZERO, order.count - report.filled)
        if state is OrderState.CANCELLED and self.clock.now() >= order.expires:
            state = OrderState.EXPIRED
        dead_on_arrival = order.state is OrderState.INTENDED and dead == order.count
        self.move(position, order, state, filled=report.filled, dead=dead, refused=dead_on_arrival)

    def send_cancel(self, exchange_id: str, ticker: str, order: int | None) -> Count | None:
        """The count that is known to have left the book. `order` is its number, if it is in this ledger."""
        if self.watch and order:
            self.watch.asking(order, self.clock.now())
        try:
            removed = self.broker.cancel(exchange_id, ticker)
        except Problem as problem:
            self.problems.append(("cancel", problem))
            if not isinstance(problem, Rejected):
                return None
            removed = None
        if self.watch and order and not removed:
            self.watch.missed(order)
        return removed

    def draft(self, kind: type[E], position: Position, fields: dict[str, Any]) -> E:
        """An entry about a position, not yet recorded."""
        about = {
            "position": position.id,
            "bet": position.bet,
            "ticker": position.ticker,
            "side": position.side,
        }
        return kind(**{"portfolio": self.portfolio.name, **about, **fields})
