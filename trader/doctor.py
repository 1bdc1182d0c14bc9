"""Checks everything that live trading needs, and says how to fix each. It only reads from the exchange."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from datetime import timedelta
from enum import StrEnum
from functools import partial
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pydantic import SecretStr

from db.database import Database, DatabaseTrouble
from db.ledger import load_portfolios, verify_stored
from db.state import Document
from markets.kalshi.refusals import FUND_SHARD
from markets.money import CENT, ONE, ZERO, Dollars, dollars
from strategy.entries import Deposit
from strategy.portfolio import Portfolio, apply
from strategy.position import Position
from strategy.protocol import load_protocol
from strategy.statement import state_live_caps, state_live_rule
from trader.alerts.courier import Alert, Courier, open_address, split_addresses
from trader.daemon import Daemon
from trader.gates import live_families
from trader.halts import ACTIVE
from trader.image import require_lasting_database
from trader.logs import as_problem
from trader.office import EXCHANGE, allotment
from trader.settings import Settings
from trader.sport import Schedule, models_of
from wire.clock import SystemClock, eastern_day
from wire.errors import BadInput, OutOfTime, Problem, Unreachable

BASEBALL_SHARD = 3
"""Where Kalshi lists baseball, for when no market is open to say so."""
MAX_SKEW = timedelta(seconds=10)
"""Kalshi has been seen to accept this much, and to refuse 30 s."""
PATIENCE = timedelta(seconds=20)

_WRITABLE = Document("doctor", bool)
_NO_KEY = dict.fromkeys(("kalshi_api_key_id", "kalshi_private_key", "kalshi_private_key_path"))


class Health(StrEnum):
    OK = "ok"
    OFF = "not checked"
    WARNING = "warning"
    FAILED = "FAILED"


class Finding(NamedTuple):
    check: str
    health: Health
    words: str
    bad_input: bool = False

    def __str__(self) -> str:
        return f"{self.check}: {self.health}. {self.words}"


def attempt(check: str, examine: Callable[[], tuple[Health, str]]) -> Finding:
    try:
        return Finding(check, *examine())
    except Exception as error:
        return failed(check, as_problem(error, check))


def failed(check: str, problem: Problem) -> Finding:
    words = f"{str(problem).rstrip('.')}." if not str(problem).endswith("?") else str(problem)
    if isinstance(problem, Unreachable | OutOfTime):
        words += " Check this machine's network, and any *_BASE_URL setting."
    if isinstance(problem, DatabaseTrouble):
        words += " Check DATABASE_URL, that its server is up, and that its folder can be written to."
    return Finding(check, Health.FAILED, words, isinstance(problem, BadInput))


def diagnose(settings: Settings) -> Iterator[Finding]:
    """Every check. A part that is broken is reported and then stood in for, so that the rest can be tried."""
    with TemporaryDirectory() as scratch:
        stand_ins: dict[str, object] = {}
        yield (found := attempt("protocol", lambda: _protocol(settings)))
        if found.health is Health.FAILED:
            stand_ins["trader_protocol"] = ""
        yield (found := attempt("database", lambda: _database(settings)))
        if found.health is Health.FAILED:
            stand_ins["database_url"] = SecretStr(f"sqlite:///{scratch}/stand-in.db")
        try:
            daemon, has_key = Daemon(settings.model_copy(update=stand_ins)), True
        except BadInput as problem:
            yield failed("key", problem)
            daemon, has_key = Daemon(settings.model_copy(update=stand_ins | _NO_KEY)), False
        with closing(daemon):
            doctor = Doctor(daemon)
            yield from doctor.feeds()
            yield doctor.check("clock", doctor.clock)
            yield from doctor.account() if has_key else ()
            yield attempt("model", doctor.model)
            yield attempt("alerts", doctor.alerts)
            if not stand_ins:
                yield from doctor.standing()


def try_alerts(settings: Settings) -> Finding:
    clock = SystemClock()
    courier = Courier(settings.trader_alert_urls.get_secret_value(), clock)
    alert = Alert(clock.now(), "Stakebook: a test", "`trader doctor --alert` sent this.")
    if not courier.addresses or courier.deliver([alert], time.monotonic() + PATIENCE.seconds):
        return Finding("test alert", Health.FAILED, "It did not reach everyone. Check TRADER_ALERT_URLS.")
    return Finding("test alert", Health.OK, "Every address took it.")


class Doctor:
    def __init__(self, daemon: Daemon, patience: timedelta = PATIENCE) -> None:
        """`patience` is for each check that uses the network."""
        self._daemon, self._settings, self._database = daemon, daemon.settings, daemon.database
        self._patience = patience
        self._schedules: dict[str, Schedule] = {}
        self._balances: dict[int, Dollars] = {}

    def check(self, name: str, examine: Callable[[], tuple[Health, str]]) -> Finding:
        network = self._daemon.network
        network.deadline = network.clock.now() + self._patience
        try:
            return attempt(name, examine)
        finally:
            network.deadline = None

    def feeds(self) -> Iterator[Finding]:
        yield self.check("Kalshi feed", self._exchange)
        yield self.check("league feeds", self._leagues)

    def account(self) -> Iterator[Finding]:
        yield (key := self.check("key", self._key))
        if key.health in (Health.OK, Health.WARNING) and self._settings.has_key:
            yield self.check("shard funding", self._funding)
            if settled := self._settled():
                yield self.check("settlements", partial(self._payouts, settled))
        else:
            yield Finding("shard funding", Health.OFF, "It needs a key that works.")

    def standing(self) -> Iterator[Finding]:
        """The rule that real money follows, with its caps in dollars, and any halt."""
        settings, protocol, (today, later) = self._settings, self._daemon.protocol, self._bankrolls()
        money = "REAL MONEY" if settings.kalshi_env == "prod" else "Kalshi's demo exchange"
        words = f"Trading {protocol.live_portfolio} on {money if settings.trader_live else 'paper only'}. "
        words += state_live_rule(protocol.rules, today)
        if later != today:
            words += f" From tomorrow the bankroll changes. {state_live_caps(protocol.rules, later)}"
        yield Finding("limits", Health.OK, words)
        for halt in ACTIVE.get(self._database) or ():
            yield Finding("halt", Health.WARNING, halt.explain())

    def clock(self) -> tuple[Health, str]:
        skew = self._daemon.client.clock_skew()
        if skew is None:
            return Health.OFF, "Kalshi did not say what time it has."
        if abs(skew) <= MAX_SKEW:
            return Health.OK, f"Within {MAX_SKEW.seconds} s of Kalshi's."
        way = "ahead of" if skew > timedelta(0) else "behind"
        return Health.FAILED, (
            f"This machine's clock is {abs(skew).total_seconds():.0f} s {way} Kalshi's, which refuses "
            "signed requests for that. Turn on time synchronisation (NTP)."
        )

    def model(self) -> tuple[Health, str]:
        sports, now = self._daemon.sports, self._daemon.clock.now()
        words = f"The files of {', '.join(models_of(sports))} match their checksums."
        for sport in sports:
            if sport.advance(self._schedules.get(sport.name, Schedule([])), now).behind:
                return Health.WARNING, (
                    f"{words} The {sport.name} ratings must catch up before any order is placed. "
                    "Ticks do that by themselves; `trader data sync` is quicker."
                )
        return Health.OK, words

    def alerts(self) -> tuple[Health, str]:
        addresses = split_addresses(self._settings.trader_alert_urls.get_secret_value())
        for number, address in enumerate(addresses, 1):
            if not open_address(address):
                return (
                    Health.FAILED,
                    f"Address {number} of TRADER_ALERT_URLS is not an Apprise URL. Correct it.",
                )
        given = {"TRADER_ALERT_URLS": addresses, "TRADER_HEARTBEAT_URL": self._settings.trader_heartbeat_url}
        if unset := [name for name, value in given.items() if not value]:
            health = Health.WARNING if self._settings.trader_live else Health.OFF
            return health, f"Set {' and '.join(unset)}, to hear of trouble and of ticks that have stopped."
        return Health.OK, "Apprise reads every address. `trader doctor --alert` sends to them."

    def _exchange(self) -> tuple[Health, str]:
        trading = self._daemon.venue.trading_shards()
        if not trading:
            return Health.WARNING, "Kalshi answers, but has paused trading. Ticks carry on when it resumes."
        return Health.OK, "Kalshi answers, and is open for trading."

    def _leagues(self) -> tuple[Health, str]:
        self._schedules = {sport.name: sport.schedule() for sport in self._daemon.sports}
        counts = (f"{len(schedule.games)} {name} games" for name, schedule in self._schedules.items())
        return Health.OK, f"The schedule has {' and '.join(counts)}."

    def _key(self) -> tuple[Health, str]:
        settings = self._settings
        if not (settings.has_key and settings.kalshi_api_key_id):
            half = any(getattr(settings, name) for name in _NO_KEY)
            return Health.WARNING if half else Health.OFF, (
                "A dry run needs none. Live trading needs both KALSHI_API_KEY_ID, and KALSHI_PRIVATE_KEY "
                "or KALSHI_PRIVATE_KEY_PATH."
            )
        self._balances = self._daemon.broker.balances()
        try:
            key = self._daemon.client.keys().find(self._daemon.client.key_id)
            may_trade = key.may_trade if key else None
        except Problem:
            may_trade = None
        if may_trade is False:
            return Health.FAILED, "It can read but not trade. Make a key that has the write scope."
        return Health.OK, "Kalshi accepts it" + (
            ", and it may trade." if may_trade else ", but did not list its scopes."
        )

    def _funding(self) -> tuple[Health, str]:
        wanted = self._daemon.protocol.day_cap * max(self._bankrolls())
        cash = {shard: self._balances.get(shard, ZERO) for shard in self._shards()}
        words = " ".join(f"Shard {shard} has {dollars(held)}." for shard, held in cash.items())
        shard = min(cash, key=cash.__getitem__, default=None)
        if shard is None:
            return Health.OFF, "No market that may trade real money is open."
        if cash[shard] >= wanted:
            return Health.OK, words
        return Health.FAILED if cash[shard] < ONE else Health.WARNING, (
            f"{words} A day's cap is {dollars(wanted)}, and shard {shard} can spend only its own cash: "
            f"{FUND_SHARD}."
        )

    def _settled(self) -> list[Position]:
        """The real positions that the portfolio still remembers, which are those of its last few days."""
        key = self._daemon.modes.real.key(self._daemon.protocol.live_portfolio)
        real = load_portfolios(self._database).get(key)
        return [p for p in real.positions.values() if p.value is not None and p.count] if real else []

    def _payouts(self, settled: list[Position]) -> tuple[Health, str]:
        """A tick settles at the market's value, so Kalshi's record of what it paid is a second opinion."""
        paid = self._daemon.broker.settlements(min(position.orders[0].at for position in settled))
        booked: dict[str, Dollars] = defaultdict(Dollars)
        for position in settled:
            if position.ticker in paid:
                booked[position.ticker] += position.payout
        if not booked:
            return Health.OFF, "Kalshi lists none of the ledger's latest."
        differences = [
            f"Kalshi paid {dollars(paid[ticker])} on {ticker}, and the ledger booked {dollars(payout)}."
            for ticker, payout in booked.items()
            if abs(paid[ticker] - payout) >= CENT
        ]
        if differences:
            return Health.WARNING, f"{' '.join(differences)} Unless you held some too, halt and ask Kalshi."
        return Health.OK, f"Kalshi paid what the ledger booked, in the last {len(booked)} of them."

    def _shards(self) -> Collection[int]:
        live = live_families(self._database, models_of(self._daemon.sports))
        series = [
            s for sport in self._daemon.sports for f in sport.families if f.name in live for s in f.series
        ]
        shards = {
            contract.shard for name in series for contract in self._daemon.venue.listing(name).contracts
        }
        return sorted(shards) or ([BASEBALL_SHARD] if "baseball" in self._settings.trader_sports else [])

    def _bankrolls(self) -> tuple[Dollars, Dollars]:
        """Today's and tomorrow's, as the next tick will have them."""
        modes, name, now = self._daemon.modes, self._daemon.protocol.live_portfolio, self._daemon.clock.now()
        mode, portfolios = (
            modes.real if self._settings.trader_live else modes.paper,
            load_portfolios(self._database),
        )
        portfolio = portfolios.get(mode.key(name)) or Portfolio(mode=mode, name=name)
        change = allotment(self._settings, portfolios) - portfolio.allotted
        portfolio = apply(portfolio, Deposit(at=now, portfolio=name, amount=change))
        return portfolio.bankroll(eastern_day(now)), max(ZERO, portfolio.equity)


def _protocol(settings: Settings) -> tuple[Health, str]:
    changed = load_protocol(settings.trader_protocol) != load_protocol()
    return Health.OK, "TRADER_PROTOCOL overrides the built-in rule." if changed else "The built-in rule."


def _database(settings: Settings) -> tuple[Health, str]:
    require_lasting_database(settings)
    with closing(Database(settings.database)) as database:
        _WRITABLE.put(database, True)
        audit, bound = verify_stored(database), EXCHANGE.get(database)
        if bound not in (None, settings.kalshi_env):
            raise BadInput(
                f"Its ledger is {bound}'s, but KALSHI_ENV is {settings.kalshi_env}. Use another DATABASE_URL."
            )
        return Health.OK, f"{database.name} can be written to, and its {audit.seq} ledger entries verify."
