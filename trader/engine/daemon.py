"""The daemon: settings made into clients, sports and a database, and what can be asked of them."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime, timedelta
from functools import cached_property, partial

import httpx
import structlog

from db.database import Busy, Database
from db.ledger import Ledger, head, load_portfolios
from markets.kalshi.auth import load_signer
from markets.kalshi.broker import KalshiBroker
from markets.kalshi.client import KalshiClient
from markets.kalshi.venue import KalshiVenue
from markets.paper import PaperAccount, PaperBroker
from markets.skips import Reason
from strategy.accounting.entries import HaltReason, Mode
from strategy.accounting.journal import Journal
from strategy.rule.config import load_rule
from strategy.rule.opportunity import Opportunity
from trader.engine.display_data import refresh_extras
from trader.engine.market_data import Failures, MarketData
from trader.engine.session import Modes, Session, allotment
from trader.engine.slate import Slate, make_slate
from trader.engine.tick import Tick
from trader.engine.tick_report import Report
from trader.execution.executor import EntryWriter, Executor
from trader.execution.orders import trade
from trader.plugins import registry
from trader.plugins.contracts import Sport, models_of
from trader.risk.breaks import note_break
from trader.risk.halts import Halt, is_halted
from trader.risk.promoted import promotion_flaw
from trader.risk.promotion import live_families
from trader.settings import Settings
from wire.clock import Clock, SystemClock
from wire.errors import BadInput
from wire.http import Network, Signer
from wire.paths import user_path
from wire.text import decode

log = structlog.get_logger()


class Daemon:
    def __init__(
        self,
        settings: Settings,
        clock: Clock | None = None,
        transport: httpx.BaseTransport | None = None,
        *,
        simulated: bool = False,
    ) -> None:
        """Bad settings are refused here, before the database is touched."""
        self.settings = settings
        self.clock = clock or SystemClock()
        self.rule = load_rule(settings.trader_protocol)
        self.network = Network(self.clock, transport)
        self.client = KalshiClient(self.network, settings.kalshi_url, _signer(settings, self.clock))
        self.venue = KalshiVenue(self.client)
        self.broker = KalshiBroker(self.client)
        real = Mode.DEMO if settings.kalshi_env == "demo" else Mode.LIVE
        self.modes = Modes(Mode.SIMULATED, Mode.SIMULATED) if simulated else Modes(Mode.PAPER, real)
        self.database = Database(settings.database)
        self._last_tick: datetime | None = None

    @cached_property
    def sports(self) -> list[Sport]:
        kinds = [registry.load(registry.SPORTS, name) for name in self.settings.trader_sports]
        return [kind(self.settings, self.network, self.database) for kind in kinds]

    def close(self) -> None:
        self.network.close()
        self.database.close()

    def tick(self) -> Report:
        """Raises `Busy` if another tick holds the lock. Failures are in the report, if there is one."""
        settings, failures = self.settings, Failures()
        with self._session(failures) as session:
            session.fund()
            session.halts.follow_settings(settings.trader_halt, settings.trader_resume)
            sports: list[Sport] = []
            with failures.isolate("models"):  # Without them, orders are still cancelled and settled.
                sports = self.sports
            tick = Tick(session, sports, self.venue, self.network, failures, settings.trader_deadline)
            report = tick.run()
            self._last_tick = report.at
            refresh_extras(
                settings, self.network, self.database, self.broker, tick.market_data.games.values()
            )
            for warning in (*report.warnings, *(halt.explain() for halt in session.halts.active)):
                log.warning(warning)
        return report

    def halt(self) -> list[str]:
        """Enter the halt and cancel every resting order. Returns what could not be done."""
        failures = Failures()
        with self._session(failures, wait=True) as session:
            session.halts.halt(HaltReason.OPERATOR)
            session.cancel()
            session.reconcile()
            session.cancel()
            problems = [
                *failures,
                *(problem for executor in session.executors for problem in executor.problems),
            ]
            return [str(problem) for _, problem in problems] + [
                f"An order in {position.ticker} is not confirmed dead."
                for position, order in (session.real.exposure.unfinished if session.real else ())
                if order.pending
            ]

    def resume(self) -> list[Halt]:
        """Clear every halt, and return them."""
        if self.settings.trader_halt:
            raise BadInput("TRADER_HALT is true, so the next tick would halt again. Set it to false.")
        with self._session(Failures(), wait=True) as session:
            cleared = list(session.halts.active)
            for halt in cleared:
                session.halts.resume(halt)
            if any(halt.orders for halt in cleared):
                session.reconcile()  # It cancels the other ledger's orders. If it fails, the next tick does.
            return cleared

    def slate(self) -> tuple[Slate, Failures]:
        """Price the board and run the paper portfolios over it, in a journal that is thrown away."""
        failures, journal = Failures(), Journal()
        market_data = MarketData(self.sports, self.venue, self.database, self.clock, failures)
        market_data.fetch_schedules()
        try:
            with self.database.lock():
                market_data.advance_ratings(
                    self.clock.now() + timedelta(seconds=self.settings.trader_deadline / 8)
                )
        except Busy:
            market_data.advance_ratings(self.clock.now())
        market_data.fetch_markets(())
        opportunities, decisions = market_data.opportunities(self.rule), {}
        journal.portfolios = load_portfolios(self.database)
        journal.seq = head(self.database)[0]
        allotted = allotment(self.settings, journal.portfolios)
        halted = Reason.HALTED if self.settings.trader_halt or is_halted(self.database) else None
        promoted = live_families(self.database, models_of(self.sports))

        def veto(executor: Executor, opportunity: Opportunity) -> Reason | None:
            return halted or promotion_flaw(opportunity, executor.config, promoted)

        for name in self.rule.portfolios:
            executor = Executor(
                EntryWriter(journal, self.clock, self.modes.paper, self.rule),
                name,
                PaperBroker(self.clock, PaperAccount()),
            )
            executor.tried_cancelling = {order.id for _, order in executor.exposure.resting}
            executor.fund(allotted)
            executor.follow(market_data.game_days())
            executor.broker.observe(market_data.good_books())
            decisions[executor.key] = trade(executor, opportunities, partial(veto, executor))
        return make_slate(market_data, opportunities, decisions), failures

    @contextmanager
    def _session(self, failures: Failures, *, wait: bool = False) -> Iterator[Session]:
        deadline = self.settings.trader_deadline
        with self.database.lock(deadline + 60, wait=deadline if wait else 0), ExitStack() as held:
            held.callback(setattr, self.network, "deadline", None)
            ledger = Ledger(self.database)
            note_break(self.database, self._last_tick, self.clock.now())
            yield Session(ledger, self.settings, self.rule, self.clock, self.modes, self.broker, failures)
            ledger.commit()


def _signer(settings: Settings, clock: Clock) -> Signer | None:
    pem = settings.kalshi_private_key.get_secret_value() if settings.kalshi_private_key else None
    if settings.kalshi_private_key_path:
        try:
            content = user_path(settings.kalshi_private_key_path.get_secret_value()).read_bytes()
        except OSError as error:
            raise BadInput(f"KALSHI_PRIVATE_KEY_PATH cannot be read: {error.strerror}") from None
        pem = decode(content, "The file at KALSHI_PRIVATE_KEY_PATH")
    if pem is None or settings.kalshi_api_key_id is None:
        return None
    return load_signer(settings.kalshi_api_key_id.get_secret_value(), pem, clock)
