"""The daemon: settings made into clients, sports and a database, and what can be asked of them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import cached_property

import httpx
import structlog

from db.database import Database
from db.ledger import Ledger
from markets.kalshi.auth import load_signer
from markets.kalshi.broker import KalshiBroker
from markets.kalshi.client import KalshiClient
from markets.kalshi.venue import KalshiVenue
from strategy.accounting.entries import HaltReason, Mode
from strategy.accounting.position import Position
from strategy.rule.config import load_rule
from trader.engine.bids import fetch_other_bids
from trader.engine.blocking import cancel_blocked, stored_targets, unblock
from trader.engine.budget import ACTING, BIDS, Budget
from trader.engine.failures import USERS_STEP, Failures, only_shown
from trader.engine.fetching import Fetcher
from trader.engine.interruptions import note_interruption
from trader.engine.other_prices import refresh_other_prices
from trader.engine.preview import preview_slate
from trader.engine.session import Modes, Session
from trader.engine.slate import Slate
from trader.engine.tick import Tick
from trader.engine.tick_report import Report
from trader.engine.wallet import refresh_wallet
from trader.plugins import registry
from trader.plugins.contracts import Sport
from trader.plugins.user_models import ModelSource
from trader.risk.blocks import Block
from trader.risk.halts import Halt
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

    @cached_property
    def model_sources(self) -> list[ModelSource]:
        kinds = [registry.load(registry.MODEL_SOURCES, name) for name in registry.MODEL_SOURCES]
        return [kind(self.settings, self.network, self.database) for kind in kinds]

    def fetcher(self, sports: list[Sport], failures: Failures) -> Fetcher:
        sources: list[ModelSource] = []
        with failures.isolate(f"{USERS_STEP} models"):
            sources = self.model_sources
        return Fetcher(sports, self.venue, self.database, self.clock, failures, sources)

    def close(self) -> None:
        self.network.close()
        self.database.close()

    def tick(self) -> Report:
        """Raises `Busy` if another tick holds the lock. Failures are in the report, if there is one."""
        settings = self.settings
        failures = Failures()
        with self._session(failures) as session:
            session.fund()
            session.follow_halt_settings()
            sports: list[Sport] = []
            with failures.isolate("models"):  # Without them, orders are still cancelled and settled.
                sports = self.sports
            fetcher = self.fetcher(sports, failures)
            budget = Budget(self.network, self.clock.now(), timedelta(seconds=settings.trader_deadline))
            report, schedules = Tick(session, fetcher, budget).run()
            self._last_tick = report.at
            with budget.within(ACTING):
                with only_shown("bids"), budget.within(ACTING, self.clock.now() + BIDS * budget.length):
                    fetch_other_bids(session.ledger, self.venue, budget.began)
                with only_shown("wallet"):
                    refresh_wallet(settings, self.database, self.broker, self.clock.now())
                with only_shown("Polymarket"):
                    refresh_other_prices(settings, self.network, self.database, schedules.contests.values())
            for warning in (*report.warnings, *(halt.explain() for halt in session.halts.active)):
                log.warning(warning)
        return report

    def halt(self) -> list[str]:
        """Enter the halt and cancel every resting order. Returns what could not be done."""
        with self._session(Failures(), wait=True) as session:
            session.halts.halt(HaltReason.OPERATOR)
            session.cancel(None)
            session.cancel(session.reconcile())
            return _left_undone(session, lambda position: True)

    def block(self) -> list[str]:
        """Enter the blocks that were asked for, and cancel their orders. Returns what could not be done."""
        with self._session(Failures(), wait=True) as session:
            cancel_blocked(session)
            session.reconcile()
            cancel_blocked(session)
            return _left_undone(session, session.blocks.why)

    def unblock(self, target: str) -> list[Block]:
        """Lift the blocks on it, and return them."""
        with self._session(Failures(), wait=True) as session:
            return unblock(session.blocks, target, stored_targets(self.database))

    def resume(self) -> list[Halt]:
        """Clear every halt, and return them."""
        if self.settings.trader_halt:
            raise BadInput("TRADER_HALT is true, so the next tick would halt again. Set it to false.")
        with self._session(Failures(), wait=True) as session:
            cleared = list(session.halts.active)
            for halt in cleared:
                session.resume(halt)
            if any(halt.orders for halt in cleared):
                session.reconcile()  # It cancels the other ledger's orders. If it fails, the next tick does.
            return cleared

    def slate(self) -> tuple[Slate, Failures]:
        """What a tick would make of each game now. It places and enters nothing."""
        fetcher = self.fetcher(self.sports, Failures())
        return preview_slate(fetcher, self.settings, self.rule, self.modes.paper), fetcher.failures

    @contextmanager
    def _session(self, failures: Failures, *, wait: bool = False) -> Iterator[Session]:
        deadline = self.settings.trader_deadline
        with self.database.lock(deadline + 60, wait=deadline if wait else 0):
            ledger = Ledger(self.database)
            note_interruption(self.database, self._last_tick, self.clock.now())
            session = Session(ledger, self.settings, self.rule, self.clock, self.modes, self.broker, failures)
            session.begin()
            yield session
            ledger.commit()


def _left_undone(session: Session, must_go: Callable[[Position], object]) -> list[str]:
    return [str(problem) for _, problem in session.problems] + [
        f"An order in {position.ticker} is not confirmed dead."
        for position, order in (session.real.exposure.unfinished if session.real else ())
        if order.pending and must_go(position)
    ]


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
