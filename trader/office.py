"""The open ledger, its desks and its halts, while the lock is held. The one place that picks a broker."""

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
from strategy import entries
from strategy.entries import HaltReason, Mode
from strategy.portfolio import Portfolio
from strategy.position import Order, Position
from strategy.protocol import Protocol
from trader.account import PRIVATE, Account, Private
from trader.board import Failures
from trader.desk import Desk, Scribe
from trader.execution import Why, cancel
from trader.halts import Halts
from trader.reconcile import LOOK_BACK, find_resting, reconcile
from trader.review import Review
from trader.settings import Settings
from trader.settlement import settle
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


class Office:
    def __init__(
        self,
        ledger: Ledger,
        settings: Settings,
        protocol: Protocol,
        clock: Clock,
        modes: Modes,
        broker: Broker,
        failures: Failures,
    ) -> None:
        self.ledger, self._settings, self._failures = ledger, settings, failures
        self._allotted = allotment(settings, ledger.portfolios)
        fingerprints: dict[str, str] = {}
        self.scribe = Scribe(ledger, clock, modes.paper, protocol, fingerprints)
        real_scribe = Scribe(ledger, clock, modes.real, protocol, fingerprints)
        self._bind_to_exchange()

        self.real: Desk | None = None
        """The desk that trades on the exchange, from the first live tick on."""
        real_key = modes.real.key(protocol.live_portfolio)
        if settings.trader_live or (real_key in ledger.portfolios and modes.real is not modes.paper):
            self.real = Desk(real_scribe, protocol.live_portfolio, broker)
        self.paper = [
            self._paper_desk(name)
            for name in protocol.portfolios
            if not self.real or modes.paper.key(name) != real_key
        ]
        self.desks = [self.real, *self.paper] if self.real else self.paper
        self.account: Account | None = None
        """None unless the exchange account has been read whole in this tick."""
        self._private = PRIVATE.get(ledger.database) or Private()
        self.halts = Halts(ledger, real_scribe if self.real else self.scribe, self._private, self.real)
        self.review = Review(ledger, self.scribe, self.desks)
        self.unreviewed = {desk for desk in self.desks if self.review.overdue(desk)}
        """Desks that must not trade until their old positions have had their last comparison."""

    @property
    def headline(self) -> Desk:
        """The desk that trades real money, or its paper twin in a dry run."""
        if self.real and self._settings.trader_live:
            return self.real
        return next(desk for desk in self.paper if desk.name == self.scribe.protocol.live_portfolio)

    def follows_account(self, desk: Desk) -> bool:
        """The paper twin leaves alone what real money does, or comparing the two would show why."""
        return desk is self.real or (self._settings.trader_live and desk.name == self.headline.name)

    def fund(self) -> None:
        """A change to real money waits for `settle`, or the brake would weigh old losses against it."""
        for desk in self.desks:
            if desk is not self.real or desk.key not in self.ledger.portfolios:
                desk.fund(self._allotted)

    def adopt(self, models: Mapping[str, str]) -> None:
        """Enter each family's protocol, if it has changed."""
        adopted, protocol = ADOPTED.get(self.ledger.database) or {}, self.scribe.protocol
        for family, model in models.items():
            fingerprint = self.scribe.fingerprints[family] = protocol.fingerprint(model)
            if adopted.get(family) != fingerprint:
                adopted[family] = fingerprint
                self.scribe.record(entries.Adoption(family=family, model=model, rules=protocol.rules), family)
                self.ledger.keep(ADOPTED, adopted)

    def reconcile(self) -> None:
        for desk in self.paper:
            reconcile(desk)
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
        held = {position.ticker for desk in self.desks for position in desk.portfolio.open}
        if self.account:
            held |= self.account.differing().keys() | self._private.inherited.tickers
        return held | self.review.tickers(self.real)

    def settle(self, contracts: Mapping[str, Contract]) -> None:
        self.review.revalue(contracts)
        for desk in self.desks:
            if desk is self.real and self.account:
                self._settle_account(desk, self.account, contracts)
            elif desk is self.real and self._must_read_account(desk):
                continue
            else:
                settle(desk, contracts)
                self._close_review(desk, contracts)
            desk.fund(self._allotted)
        for ticker in sorted(
            {p.ticker for desk in self.desks for p in desk.portfolio.open} - contracts.keys()
        ):
            self.headline.warnings.append(f"The exchange gave no record of {ticker}, so it stays open.")
        if self.account:
            self.halts.note_differences(self.account.differences(contracts))
            self._private.inherited.settle(contracts, self.ledger, self.scribe.clock.now())
            self.ledger.keep(PRIVATE, self._private)
        if self.real and self._private.inherited.drawdown(self.real.portfolio) >= self.scribe.protocol.brake:
            self.halts.halt(HaltReason.BRAKE)
        self.halts.note_inherited_loss()
        self.ledger.commit()

    def stop(self, desk: Desk) -> Reason | None:
        """Why this desk must have no order at all."""
        if desk is not self.real:
            return Reason.HALTED if self.halts.stop_paper() else None
        if self.halts.stop_money():
            return Reason.HALTED
        return None if self._settings.trader_live else Reason.LIVE_OFF

    def cancel(self, why: Why = lambda position, order: None) -> None:
        """Cancel every order of a stopped desk, and any other that `why` gives a reason for."""
        for desk in self.desks:
            if desk.exposure.resting:
                self._cancel(desk, self.stop(desk), why)
        self.ledger.commit()

    def _settle_account(self, desk: Desk, account: Account, contracts: Mapping[str, Contract]) -> None:
        over = [p for p in desk.portfolio.open if p.ticker in contracts and contracts[p.ticker].finalized]
        paid = None
        with self._failures.isolate("payouts"):
            paid = account.payouts(over + self.review.positions(desk))
        settle(desk, contracts, paid)
        if paid is not None:
            account.compare_payouts(self.review.positions(desk), paid)
            self._close_review(desk, contracts)

    def _close_review(self, desk: Desk, contracts: Mapping[str, Contract]) -> None:
        self.review.close(desk, contracts)
        self.unreviewed.discard(desk)

    def _cancel(self, desk: Desk, stop: Reason | None, why: Why) -> None:
        def reason(position: Position, order: Order) -> Reason | None:
            theirs = (
                self.follows_account(desk) and self.account and self.account.is_operators(position.ticker)
            )
            return stop or (Reason.ACCOUNT if theirs else why(position, order))

        cancel(desk, reason)

    def _must_read_account(self, desk: Desk) -> bool:
        if self._settings.trader_live or desk.exposure.unfinished:
            return True
        now = self.scribe.clock.now()
        may_turn_up = any(now < order.expires + LOOK_BACK for order in desk.exposure.absent)
        return self._settings.has_key and (
            may_turn_up or bool(desk.portfolio.open or self.review.positions(desk))
        )

    def _paper_desk(self, name: str) -> Desk:
        stored = Document(f"paper/{self.scribe.mode.key(name)}", PaperAccount)
        account = stored.get(self.ledger.database) or PaperAccount()
        broker = PaperBroker(self.scribe.clock, account, partial(self.ledger.keep, stored, account))
        return Desk(self.scribe, name, broker)

    def _bind_to_exchange(self) -> None:
        exchange = "simulator" if self.scribe.mode is Mode.SIMULATED else self._settings.kalshi_env
        bound = EXCHANGE.get(self.ledger.database)
        if bound is None:
            self.scribe.record(entries.Opening(format=entries.FORMAT, exchange=exchange))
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
            self.scribe.record(entries.Upgrade(format=entries.FORMAT))
