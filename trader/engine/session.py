"""The open ledger, its executors and its halts, while the lock is held. The one place that picks a broker."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import partial

from db.ledger import Ledger, read_entries
from db.state import Document
from markets.broker import Broker, Venue
from markets.contract import Contract
from markets.money import ZERO, Dollars
from markets.paper import PaperAccount, PaperBroker
from markets.skips import Reason
from strategy.accounting import entries
from strategy.accounting.entries import HaltReason, Mode
from strategy.accounting.portfolio import Portfolio
from strategy.accounting.position import Order, Position
from strategy.rule.config import RuleConfig
from strategy.rule.entry_writer import EntryWriter
from strategy.rule.opportunity import Opportunity
from trader.engine.failures import Failures
from trader.execution.account import Account, reconcile_account
from trader.execution.account_state import NEXT_READING, PRIVATE, Private
from trader.execution.executor import Executor
from trader.execution.outside_cancels import CancelWatch
from trader.execution.position_breaks import accept_breaks, differing, track_breaks
from trader.execution.reconcile import find_resting, reconcile
from trader.execution.review import Review
from trader.execution.settlement import settle
from trader.execution.trading import Why, cancel
from trader.risk.blocks import Blocks
from trader.risk.halts import REQUESTED, Halt, Halts
from trader.risk.read_lag import LOOK_BACK
from trader.settings import Settings
from wire.clock import Clock
from wire.errors import BadInput, FeedError, OutOfTime, Problem

FIRST_BANKROLL = Decimal(100)

EXCHANGE = Document("exchange", str)
ADOPTED = Document("protocols", dict[str, str])
USER_MODELS = Document("user_models", dict[str, str])
"""Every family that a user's model has had, with its latest model. A table need not name it every day."""


@dataclass(frozen=True)
class Modes:
    paper: Mode
    real: Mode


@dataclass(frozen=True)
class Settled:
    complete: bool
    unreviewed: Collection[Executor]
    """Portfolios that must not trade until their old positions have had their last comparison."""


def allotment(settings: Settings, portfolios: Mapping[str, Portfolio]) -> Dollars:
    """TRADER_BANKROLL, or else the ledger's last value. Paper portfolios are the first to get one."""
    if settings.trader_bankroll is not None:
        return settings.trader_bankroll
    paper = (each for each in portfolios.values() if each.mode not in entries.ON_EXCHANGE)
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
        self.ledger = ledger
        self.failures = failures
        self.settings = settings
        self._allotted = allotment(settings, ledger.portfolios)
        self.user_models = USER_MODELS.get(ledger.database) or {}
        rule = rule.with_own_portfolios(self.user_models)
        protocols: dict[str, entries.Adoption] = {}
        self.writer = EntryWriter(ledger, clock, modes.paper, rule, protocols)
        real_writer = EntryWriter(ledger, clock, modes.real, rule, protocols)

        self.cancels = CancelWatch(ledger)
        self.real: Executor | None = None
        """The portfolio that trades on the exchange, from the first live tick on."""
        real_key = modes.real.key(rule.live_portfolio)
        if settings.trader_live or (real_key in ledger.portfolios and modes.real is not modes.paper):
            self.real = Executor(real_writer, rule.live_portfolio, broker, self.cancels)
        # One that has left the rule still has orders to cancel and positions to settle.
        stored = [portfolio.name for portfolio in ledger.portfolios.values() if portfolio.mode is modes.paper]
        self.paper = [
            self._paper_executor(name)
            for name in dict.fromkeys([*rule.portfolios, *stored])
            if not self.real or modes.paper.key(name) != real_key
        ]
        self.executors = [self.real, *self.paper] if self.real else [*self.paper]
        self._private = PRIVATE.get(ledger.database) or Private()
        self.halts = Halts(ledger, real_writer if self.real else self.writer)
        self.blocks = Blocks(ledger, real_writer if self.real else self.writer)
        self.review = Review(ledger, self.writer, self.executors)

    def begin(self) -> None:
        """Refuse another exchange's ledger, upgrade an older format, and enter what was asked for."""
        database = self.ledger.database
        exchange = "simulator" if self.writer.mode is Mode.SIMULATED else self.settings.kalshi_env
        bound = EXCHANGE.get(database)
        if bound is None:
            self.writer.record(entries.Opening(format=entries.FORMAT, exchange=exchange))
            self.ledger.keep(EXCHANGE, exchange)
        elif bound != exchange:
            raise BadInput(
                f"KALSHI_ENV is {exchange}, but this ledger is {bound}'s. Give each its own DATABASE_URL."
            )
        else:
            stated = [entry.format for entry in read_entries(database, entries.Opening)]
            stated += [entry.format for entry in read_entries(database, entries.Upgrade)]
            if max(stated, default=0) < entries.FORMAT:
                self.writer.record(entries.Upgrade(format=entries.FORMAT))
        if REQUESTED.get(database):
            self.halts.halt(HaltReason.OPERATOR)
        self.blocks.enter_requests()

    @property
    def problems(self) -> list[tuple[str, Problem]]:
        """All that has gone wrong so far, each with the step that met it."""
        return [*self.failures, *(problem for executor in self.executors for problem in executor.problems)]

    @property
    def headline(self) -> Executor:
        """The portfolio that trades real money, or its paper twin in a dry run."""
        if self.real and self.settings.trader_live:
            return self.real
        return next(executor for executor in self.paper if executor.name == self.writer.rule.live_portfolio)

    def follows_account(self, executor: Executor) -> bool:
        """The paper twin leaves alone what real money does, or comparing the two would show why."""
        return executor is self.real or (self.settings.trader_live and executor.name == self.headline.name)

    def fund(self) -> None:
        """A change to real money waits for `settle`, or the brake would weigh old losses against it."""
        for executor in self.executors:
            if executor is not self.real or executor.key not in self.ledger.portfolios:
                executor.fund(self._allotted)

    def adopt(self, models: Mapping[str, str]) -> None:
        """Enter each family's fingerprint, if it has changed."""
        users = {family: model for family, model in models.items() if model.startswith(entries.USERS)}
        if not users.items() <= self.user_models.items():
            self.user_models = self.user_models | users
            self.ledger.keep(USER_MODELS, self.user_models)
            self._add_own_portfolios()
        adopted = ADOPTED.get(self.ledger.database) or {}
        for family, model in models.items():
            adoption = self.writer.protocol_for(family, model)
            if adopted.get(family) != adoption.protocol:
                adopted[family] = adoption.protocol
                self.writer.record(adoption, family)
                self.ledger.keep(ADOPTED, adopted)

    def _add_own_portfolios(self) -> None:
        rule = self.writer.rule.with_own_portfolios(self.user_models)
        self.writer.rule = rule
        for executor in self.executors:
            executor.writer.rule = rule
            executor.take_rule()
        for name in sorted(self.user_models.keys() - {executor.name for executor in self.executors}):
            executor = self._paper_executor(name)
            executor.fund(self._allotted)
            self.paper.append(executor)
            self.executors.append(executor)

    def follow_halt_settings(self) -> None:
        if self.settings.trader_halt:
            self.halts.halt(HaltReason.SETTING)
        for halt in list(self.halts.active):
            if halt.reason is HaltReason.SETTING:
                lifted = not self.settings.trader_halt
            else:
                lifted = halt.id == self.settings.trader_resume
            if lifted:
                self.resume(halt)

    def resume(self, halt: Halt) -> None:
        """Clear a halt. Its strange orders become inherited ones, and the exchange's counts become ours."""
        resumed = self.halts.clear(halt)
        self._private.unseen.prove(resumed.at)
        if halt.reason is HaltReason.BRAKE:
            self._private.inherited.loss = ZERO
        if halt.orders:
            self._private.resumed_at = NEXT_READING
            self._private.trial.after = resumed.seq
        for client_id in halt.orders:
            self.ledger.file(f"accepted:{client_id}", resumed.seq)
        accept_breaks(self.real, self._private, halt.differences)
        self.ledger.keep(PRIVATE, self._private)

    def is_halted(self, executor: Executor) -> bool:
        return self.halts.stop_money() if executor is self.real else self.halts.stop_paper()

    def why_blocked(self, executor: Executor, bet: Opportunity | Position) -> Reason | None:
        """The other portfolios go on, so that what a block costs can be seen."""
        return self.blocks.why(bet) if executor.name == self.writer.rule.live_portfolio else None

    def live_is_off(self, executor: Executor) -> bool:
        return executor is self.real and not self.settings.trader_live

    def reconcile(self) -> Account | None:
        """Book what each broker shows. Returns the exchange account, if it was read whole."""
        for executor in self.paper:
            reconcile(executor)
        account = None
        if self.real and self._must_read_account(self.real):
            with self.failures.isolate("reconcile"):
                account = reconcile_account(
                    self.real, self.ledger, self._private, self.review.positions(self.real)
                )
                if account.strange:
                    self.halts.halt(HaltReason.STRANGE_ORDER, orders=account.strange)
                account.cancel_unwanted()
                if self.settings.trader_live and not self.halts.stop_money():
                    account.warn_of_lag()
            if account is None:
                with suppress(FeedError, OutOfTime, BadInput):  # The failure above has said why.
                    find_resting(self.real)
        self.ledger.commit()
        return account

    def cancel(self, account: Account | None, why: Why = lambda position, order: None) -> None:
        """Cancel orders that are halted, blocked or on the operator's games, and any that `why` names."""
        for executor in self.executors:
            if executor.exposure.resting:
                self._cancel(executor, account, why)
        self.ledger.commit()

    def settle(self, account: Account | None, venue: Venue) -> Settled:
        """Pay out what has been decided, compare it with the exchange, and apply the halts that follow."""
        unreviewed = {executor for executor in self.executors if self.review.overdue(executor)}
        with self.failures.isolate("settlements"):
            reviewed = self.review.tickers(self.real)
            tickers = self._held() | reviewed
            if account:
                tickers |= differing(account).keys() | self._private.inherited.tickers
            contracts = venue.lookup(sorted(tickers)) if tickers else {}
            self.review.revalue(reviewed, contracts)
            for executor in self.executors:
                if executor is self.real and account is None and self._must_read_account(executor):
                    continue
                if self._settle(executor, account if executor is self.real else None, contracts):
                    self.review.close(executor, contracts)
                    unreviewed.discard(executor)
                executor.fund(self._allotted)
            for ticker in sorted(self._held() - contracts.keys()):
                self.headline.warnings.append(f"The exchange gave no record of {ticker}, so it stays open.")
            self._halt_on_breaks_or_losses(account, contracts)
            self.ledger.commit()
            return Settled(complete=True, unreviewed=unreviewed)
        return Settled(complete=False, unreviewed=unreviewed)

    def _held(self) -> set[str]:
        return {position.ticker for executor in self.executors for position in executor.portfolio.open}

    def _settle(self, executor: Executor, account: Account | None, contracts: Mapping[str, Contract]) -> bool:
        """Whether its settled positions have now been compared with all that the exchange has on them."""
        if account is None:
            settle(executor, contracts)
            return True
        over = [p for p in executor.portfolio.open if p.ticker in contracts and contracts[p.ticker].finalized]
        paid = None
        with self.failures.isolate("payouts"):
            paid = account.payouts(over + self.review.positions(executor))
        settle(executor, contracts, paid)
        if paid is not None:
            account.compare_payouts(self.review.positions(executor), paid)
        return paid is not None

    def _halt_on_breaks_or_losses(self, account: Account | None, contracts: Mapping[str, Contract]) -> None:
        inherited = self._private.inherited
        if account:
            self.halts.note_differences(track_breaks(account, contracts))
            inherited.settle(contracts, self.ledger, self.writer.clock.now())
            self.ledger.keep(PRIVATE, self._private)
        if self.real and inherited.drawdown(self.real.portfolio) >= self.writer.rule.brake:
            self.halts.halt(HaltReason.BRAKE)
        self.halts.note_inherited_loss(inherited.loss)

    def _cancel(self, executor: Executor, account: Account | None, why: Why) -> None:
        halted = self.is_halted(executor)

        def reason(position: Position, order: Order) -> Reason | None:
            if halted:
                return Reason.HALTED
            if self.live_is_off(executor):
                return Reason.LIVE_OFF
            if account and self.follows_account(executor) and account.is_operators(position.ticker):
                return Reason.ACCOUNT
            return self.why_blocked(executor, position) or why(position, order)

        cancel(executor, reason)

    def _must_read_account(self, executor: Executor) -> bool:
        if self.settings.trader_live or executor.exposure.unfinished:
            return True
        now = self.writer.clock.now()
        may_turn_up = any(now < order.expires + LOOK_BACK for order in executor.exposure.absent)
        return self.settings.has_key and (
            may_turn_up or bool(executor.portfolio.open or self.review.positions(executor))
        )

    def _paper_executor(self, name: str) -> Executor:
        stored = Document(f"paper/{self.writer.mode.key(name)}", PaperAccount)
        account = stored.get(self.ledger.database) or PaperAccount()
        broker = PaperBroker(self.writer.clock, account, partial(self.ledger.keep, stored, account))
        return Executor(self.writer, name, broker)
