"""The open ledger, its executors and its halts, while the lock is held. The one place that picks a broker."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import partial

from db.ledger import Ledger, read_entries
from db.state import Document
from markets.broker import Broker
from markets.contract import Contract
from markets.money import Dollars
from markets.paper import PaperAccount, PaperBroker
from markets.skips import Reason
from strategy.accounting import entries
from strategy.accounting.entries import HaltReason, Mode
from strategy.accounting.portfolio import Portfolio
from strategy.accounting.position import Order, Position
from strategy.rule.config import RuleConfig
from trader.engine.market_data import Failures
from trader.execution.executor import EntryWriter, Executor
from trader.execution.external_activity import PRIVATE, Account, Private
from trader.execution.orders import Why, cancel
from trader.execution.reconcile import LOOK_BACK, find_resting, reconcile
from trader.execution.review import Review
from trader.execution.settlement import settle
from trader.risk.halts import Halts
from trader.settings import Settings
from wire.clock import Clock
from wire.errors import BadInput, FeedError, OutOfTime

FIRST_BANKROLL = Decimal(100)

EXCHANGE = Document("exchange", str)
ADOPTED = Document("protocols", dict[str, str])


@dataclass(frozen=True)
class Modes:
    paper: Mode
    real: Mode


def allotment(settings: Settings, portfolios: Mapping[str, Portfolio]) -> Dollars:
    """TRADER_BANKROLL, or else the ledger's last value. Paper portfolios are the first to get one."""
    if settings.trader_bankroll is not None:
        return settings.trader_bankroll
    paper = (each for each in portfolios.values() if each.mode not in (Mode.LIVE, Mode.DEMO))
    return next((portfolio.allotted for portfolio in paper), FIRST_BANKROLL)


class Session:
    def __init__(
        self,
        ledger: Ledger,
        settings: Settings,
        rule: RuleConfig,
        clock: Clock,
        modes: Modes,
        broker: Broker,
        failures: Failures,
    ) -> None:
        self.ledger, self._settings, self._failures = ledger, settings, failures
        self._allotted = allotment(settings, ledger.portfolios)
        fingerprints: dict[str, str] = {}
        self.writer = EntryWriter(ledger, clock, modes.paper, rule, fingerprints)
        real_writer = EntryWriter(ledger, clock, modes.real, rule, fingerprints)
        self._bind_to_exchange()

        self.real: Executor | None = None
        """The portfolio that trades on the exchange, from the first live tick on."""
        real_key = modes.real.key(rule.live_portfolio)
        if settings.trader_live or (real_key in ledger.portfolios and modes.real is not modes.paper):
            self.real = Executor(real_writer, rule.live_portfolio, broker)
        self.paper = [
            self._paper_executor(name)
            for name in rule.portfolios
            if not self.real or modes.paper.key(name) != real_key
        ]
        self.executors = [self.real, *self.paper] if self.real else self.paper
        self.account: Account | None = None
        """None unless the exchange account has been read whole in this tick."""
        self._private = PRIVATE.get(ledger.database) or Private()
        self.halts = Halts(ledger, real_writer if self.real else self.writer, self._private, self.real)
        self.review = Review(ledger, self.writer, self.executors)
        self.unreviewed = {executor for executor in self.executors if self.review.overdue(executor)}
        """Portfolios that must not trade until their old positions have had their last comparison."""

    @property
    def headline(self) -> Executor:
        """The portfolio that trades real money, or its paper twin in a dry run."""
        if self.real and self._settings.trader_live:
            return self.real
        return next(executor for executor in self.paper if executor.name == self.writer.rule.live_portfolio)

    def follows_account(self, executor: Executor) -> bool:
        """The paper twin leaves alone what real money does, or comparing the two would show why."""
        return executor is self.real or (self._settings.trader_live and executor.name == self.headline.name)

    def fund(self) -> None:
        """A change to real money waits for `settle`, or the brake would weigh old losses against it."""
        for executor in self.executors:
            if executor is not self.real or executor.key not in self.ledger.portfolios:
                executor.fund(self._allotted)

    def adopt(self, models: Mapping[str, str]) -> None:
        """Enter each family's protocol, if it has changed."""
        adopted, rule = ADOPTED.get(self.ledger.database) or {}, self.writer.rule
        for family, model in models.items():
            fingerprint = self.writer.fingerprints[family] = rule.fingerprint(model)
            if adopted.get(family) != fingerprint:
                adopted[family] = fingerprint
                self.writer.record(entries.Adoption(family=family, model=model, rules=rule.rules), family)
                self.ledger.keep(ADOPTED, adopted)

    def reconcile(self) -> None:
        for executor in self.paper:
            reconcile(executor)
        if self.real and self._must_read_account(self.real):
            with self._failures.isolate("reconcile"):
                self.account = Account(
                    self.real, self.ledger, self._private, self.review.positions(self.real)
                )
                if strange := self.account.strange_orders():
                    self.halts.halt(HaltReason.STRANGE_ORDER, orders=strange)
                self.account.cancel_unwanted()
            if self.account is None:
                with suppress(FeedError, OutOfTime, BadInput):  # The failure above has said why.
                    find_resting(self.real)
        self.ledger.commit()

    def held_tickers(self) -> set[str]:
        held = {position.ticker for executor in self.executors for position in executor.portfolio.open}
        if self.account:
            held |= self.account.differing().keys() | self._private.inherited.tickers
        return held | self.review.tickers(self.real)

    def settle(self, contracts: Mapping[str, Contract]) -> None:
        self.review.revalue(contracts)
        for executor in self.executors:
            if executor is self.real and self.account:
                self._settle_account(executor, self.account, contracts)
            elif executor is self.real and self._must_read_account(executor):
                continue
            else:
                settle(executor, contracts)
                self._close_review(executor, contracts)
            executor.fund(self._allotted)
        for ticker in sorted(
            {p.ticker for executor in self.executors for p in executor.portfolio.open} - contracts.keys()
        ):
            self.headline.warnings.append(f"The exchange gave no record of {ticker}, so it stays open.")
        if self.account:
            self.halts.note_differences(self.account.differences(contracts))
            self._private.inherited.settle(contracts, self.ledger, self.writer.clock.now())
            self.ledger.keep(PRIVATE, self._private)
        if self.real and self._private.inherited.drawdown(self.real.portfolio) >= self.writer.rule.brake:
            self.halts.halt(HaltReason.BRAKE)
        self.halts.note_inherited_loss()
        self.ledger.commit()

    def stop(self, executor: Executor) -> Reason | None:
        """Why this portfolio must have no order at all."""
        if executor is not self.real:
            return Reason.HALTED if self.halts.stop_paper() else None
        if self.halts.stop_money():
            return Reason.HALTED
        return None if self._settings.trader_live else Reason.LIVE_OFF

    def cancel(self, why: Why = lambda position, order: None) -> None:
        """Cancel every order of a stopped portfolio, and any other that `why` gives a reason for."""
        for executor in self.executors:
            if executor.exposure.resting:
                self._cancel(executor, self.stop(executor), why)
        self.ledger.commit()

    def _settle_account(
        self, executor: Executor, account: Account, contracts: Mapping[str, Contract]
    ) -> None:
        over = [p for p in executor.portfolio.open if p.ticker in contracts and contracts[p.ticker].finalized]
        paid = None
        with self._failures.isolate("payouts"):
            paid = account.payouts(over + self.review.positions(executor))
        settle(executor, contracts, paid)
        if paid is not None:
            account.compare_payouts(self.review.positions(executor), paid)
            self._close_review(executor, contracts)

    def _close_review(self, executor: Executor, contracts: Mapping[str, Contract]) -> None:
        self.review.close(executor, contracts)
        self.unreviewed.discard(executor)

    def _cancel(self, executor: Executor, stop: Reason | None, why: Why) -> None:
        def reason(position: Position, order: Order) -> Reason | None:
            theirs = (
                self.follows_account(executor) and self.account and self.account.is_operators(position.ticker)
            )
            return stop or (Reason.ACCOUNT if theirs else why(position, order))

        cancel(executor, reason)

    def _must_read_account(self, executor: Executor) -> bool:
        if self._settings.trader_live or executor.exposure.unfinished:
            return True
        now = self.writer.clock.now()
        may_turn_up = any(now < order.expires + LOOK_BACK for order in executor.exposure.absent)
        return self._settings.has_key and (
            may_turn_up or bool(executor.portfolio.open or self.review.positions(executor))
        )

    def _paper_executor(self, name: str) -> Executor:
        stored = Document(f"paper/{self.writer.mode.key(name)}", PaperAccount)
        account = stored.get(self.ledger.database) or PaperAccount()
        broker = PaperBroker(self.writer.clock, account, partial(self.ledger.keep, stored, account))
        return Executor(self.writer, name, broker)

    def _bind_to_exchange(self) -> None:
        exchange = "simulator" if self.writer.mode is Mode.SIMULATED else self._settings.kalshi_env
        bound = EXCHANGE.get(self.ledger.database)
        if bound is None:
            self.writer.record(entries.Opening(format=entries.FORMAT, exchange=exchange))
            self.ledger.keep(EXCHANGE, exchange)
        elif bound != exchange:
            raise BadInput(
                f"KALSHI_ENV is {exchange}, but this ledger is {bound}'s. Give each its own DATABASE_URL."
            )
        else:
            self._upgrade_format()

    def _upgrade_format(self) -> None:
        database = self.ledger.database
        stated = [entry.format for entry in read_entries(database, entries.Opening)]
        stated += [entry.format for entry in read_entries(database, entries.Upgrade)]
        if max(stated, default=0) < entries.FORMAT:
            self.writer.record(entries.Upgrade(format=entries.FORMAT))
