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
from strategy.entries import HaltReason, Mode
from strategy.journal import Journal
from strategy.offer import Offer
from strategy.protocol import load_protocol
from trader import registry
from trader.board import Board, Failures
from trader.desk import Desk, Scribe
from trader.execution import trade
from trader.extras import refresh_extras
from trader.gates import live_families
from trader.halts import Halt, is_halted
from trader.office import Modes, Office, allotment
from trader.report import Report
from trader.risk.breaks import note_break
from trader.risk.promoted import promotion_flaw
from trader.settings import Settings
from trader.slate import Slate, make_slate
from trader.sport import Sport, models_of
from trader.tick import Tick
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
        self.protocol = load_protocol(settings.trader_protocol)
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
        with self._office(failures) as office:
            office.fund()
            office.halts.follow_settings(settings.trader_halt, settings.trader_resume)
            sports: list[Sport] = []
            with failures.isolate("models"):  # Without them, orders are still cancelled and settled.
                sports = self.sports
            tick = Tick(office, sports, self.venue, self.network, failures, settings.trader_deadline)
            report = tick.run()
            self._last_tick = report.at
            refresh_extras(settings, self.network, self.database, self.broker, tick.board.games.values())
            for warning in (*report.warnings, *(halt.explain() for halt in office.halts.active)):
                log.warning(warning)
        return report

    def halt(self) -> list[str]:
        """Enter the halt and cancel every resting order. Returns what could not be done."""
        failures = Failures()
        with self._office(failures, wait=True) as office:
            office.halts.halt(HaltReason.OPERATOR)
            office.cancel()
            office.reconcile()
            office.cancel()
            problems = [*failures, *(problem for desk in office.desks for problem in desk.problems)]
            return [str(problem) for _, problem in problems] + [
                f"An order in {position.ticker} is not confirmed dead."
                for position, order in (office.real.exposure.unfinished if office.real else ())
                if order.pending
            ]

    def resume(self) -> list[Halt]:
        """Clear every halt, and return them."""
        if self.settings.trader_halt:
            raise BadInput("TRADER_HALT is true, so the next tick would halt again. Set it to false.")
        with self._office(Failures(), wait=True) as office:
            cleared = list(office.halts.active)
            for halt in cleared:
                office.halts.resume(halt)
            if any(halt.orders for halt in cleared):
                office.reconcile()  # It cancels the other ledger's orders. If it fails, the next tick does.
            return cleared

    def slate(self) -> tuple[Slate, Failures]:
        """Price the board and run the paper portfolios over it, in a journal that is thrown away."""
        failures, journal = Failures(), Journal()
        board = Board(self.sports, self.venue, self.database, self.clock, failures)
        board.fetch_schedules()
        try:
            with self.database.lock():
                board.advance_ratings(self.clock.now() + timedelta(seconds=self.settings.trader_deadline / 8))
        except Busy:
            board.advance_ratings(self.clock.now())
        board.fetch_markets(())
        offers, decisions = board.offers(self.protocol), {}
        journal.portfolios = load_portfolios(self.database)
        journal.seq = head(self.database)[0]
        allotted = allotment(self.settings, journal.portfolios)
        halted = Reason.HALTED if self.settings.trader_halt or is_halted(self.database) else None
        promoted = live_families(self.database, models_of(self.sports))

        def veto(desk: Desk, offer: Offer) -> Reason | None:
            return halted or promotion_flaw(offer, desk.style, promoted)

        for name in self.protocol.portfolios:
            desk = Desk(
                Scribe(journal, self.clock, self.modes.paper, self.protocol),
                name,
                PaperBroker(self.clock, PaperAccount()),
            )
            desk.tried_cancelling = {order.id for _, order in desk.exposure.resting}
            desk.fund(allotted)
            desk.follow(board.game_days())
            desk.broker.observe(board.good_books())
            decisions[desk.key] = trade(desk, offers, partial(veto, desk))
        return make_slate(board, offers, decisions), failures

    @contextmanager
    def _office(self, failures: Failures, *, wait: bool = False) -> Iterator[Office]:
        deadline = self.settings.trader_deadline
        with self.database.lock(deadline + 60, wait=deadline if wait else 0), ExitStack() as held:
            held.callback(setattr, self.network, "deadline", None)
            ledger = Ledger(self.database)
            note_break(self.database, self._last_tick, self.clock.now())
            yield Office(ledger, self.settings, self.protocol, self.clock, self.modes, self.broker, failures)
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
