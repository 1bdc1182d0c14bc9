"""The checks of the Kalshi account: the clock that signs, the key, its attestation, records and cash."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import timedelta
from functools import partial

from db.ledger import load_portfolios
from markets.kalshi.attestation import RENEW, has_lapsed, reminder
from markets.kalshi.refusals import FUND_SHARD
from markets.kalshi.replies import Keys
from markets.money import CENT, ONE, ZERO, Dollars, dollars
from strategy.accounting.position import Position
from trader.engine.daemon import Daemon
from trader.engine.failures import Failures
from trader.engine.user_families import user_families
from trader.execution.account_state import EVER
from trader.execution.payouts import extra_payout
from trader.findings import Finding, Health, Outcome, Timed, counted
from trader.ops.doctor.limits import bankrolls
from trader.plugins.contracts import models_of
from trader.risk.promotion import live_families
from wire.errors import Problem

BASEBALL_SHARD = 3
"""Where Kalshi lists baseball, for when no market is open to say so."""
MAX_SKEW = timedelta(seconds=10)
"""Kalshi has been seen to accept this much, and to refuse 30 s."""
FUND_SUBACCOUNT = "transfer cash to this key's subaccount on that shard, through Kalshi's API"
KEY_SETTINGS = ("kalshi_api_key_id", "kalshi_private_key", "kalshi_private_key_path")


class AccountChecks:
    def __init__(self, daemon: Daemon, timed: Timed) -> None:
        self._daemon, self._settings, self._database = daemon, daemon.settings, daemon.database
        self._timed = timed
        self._balances: dict[int, Dollars] = {}
        self._keys: Keys | None = None

    def findings(self, *, records: bool) -> Iterator[Finding]:
        """`records` adds a reading of orders, fills and positions, which a live tick makes for itself."""
        attempt = self._timed.attempt
        yield (key := attempt("key", self._key))
        if key.health not in (Health.OK, Health.WARNING) or not self._settings.has_key:
            yield Finding("shard funding", Health.OFF, "It needs a key that works.")
            return
        yield attempt("attestation", self._attestation)
        if records:
            yield attempt("account", self._records)
        yield attempt("shard funding", self._funding)
        if settled := self._settled():
            yield attempt("settlements", partial(self._payouts, settled))

    def clock(self) -> Outcome:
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

    def _key(self) -> Outcome:
        client = self._daemon.client
        if not self._settings.has_key:
            half = any(getattr(self._settings, name) for name in KEY_SETTINGS)
            return Health.WARNING if half else Health.OFF, (
                "A dry run needs none. Live trading needs both KALSHI_API_KEY_ID, and KALSHI_PRIVATE_KEY "
                "or KALSHI_PRIVATE_KEY_PATH."
            )
        self._balances = self._daemon.broker.balances()
        with suppress(Problem):
            self._keys = client.keys()
        key = self._keys.find(client.key_id) if self._keys else None
        if key is None:
            return Health.OK, "Kalshi accepts it, but did not list its scopes."
        if not key.may_trade:
            return Health.FAILED, "It can read but not trade. Make a key that has the write scope."
        return Health.OK, "Kalshi accepts it, and it has the scope that orders need."

    def _attestation(self) -> Outcome:
        if self._keys is None:
            return Health.WARNING, (
                "Kalshi did not tell this key when the account's location attestation lapses, so no alert "
                "can come before it does. A key that is locked to a subaccount may not ask."
            )
        until, now = self._keys.attested_until, self._daemon.clock.now()
        if until is None:
            return Health.WARNING, (
                f"The account has never made a location attestation, and sports orders may need one: {RENEW}."
            )
        if words := reminder(until, now):
            return Health.FAILED if has_lapsed(until, now) else Health.WARNING, words
        return Health.OK, f"The account's location is attested until {until:%Y-%m-%d}."

    def _records(self) -> Outcome:
        """As far back as a new ledger's first tick reads, and so in the archive too."""
        statement = self._daemon.broker.statement(EVER)
        whose = "the key's own subaccount" if self._daemon.client.locked else "the primary subaccount"
        words = (
            f"Read {counted(len(statement.orders), 'order')}, {counted(len(statement.fills), 'fill')} and "
            f"{counted(len(statement.holdings or ()), 'position')} in {whose}."
        )
        if statement.unreadable:
            return Health.WARNING, f"{words} {next(iter(statement.unreadable.values()))}."
        return Health.OK, words

    def _funding(self) -> Outcome:
        wanted = self._daemon.rule.day_cap * max(bankrolls(self._daemon))
        cash = {shard: self._balances.get(shard, ZERO) for shard in self._shards()}
        words = " ".join(f"Shard {shard} has {dollars(held)}." for shard, held in cash.items())
        shard = min(cash, key=cash.__getitem__, default=None)
        if shard is None:
            return Health.OFF, "No market that may trade real money is open."
        if cash[shard] >= wanted:
            return Health.OK, words
        return Health.FAILED if cash[shard] < ONE else Health.WARNING, (
            f"{words} A day's cap is {dollars(wanted)}, and shard {shard} can spend only its own cash: "
            f"{FUND_SUBACCOUNT if self._daemon.client.locked else FUND_SHARD}."
        )

    def _settled(self) -> list[Position]:
        """The real positions that the portfolio still remembers, which are those of its last few days."""
        key = self._daemon.modes.real.key(self._daemon.rule.live_portfolio)
        real = load_portfolios(self._database).get(key)
        return [p for p in real.positions.values() if p.value is not None and p.count] if real else []

    def _payouts(self, settled: list[Position]) -> Outcome:
        """Ticks correct the ledger from these records, so a difference lasts only while they do not run."""
        records = self._daemon.broker.settlements(min(position.orders[0].at for position in settled))
        paid = {ticker: record.revenue for ticker, record in records.items()}
        booked: dict[str, Dollars] = defaultdict(Dollars)
        for position in settled:
            if position.ticker in paid:
                booked[position.ticker] += position.payout + extra_payout(position).proceeds
        if not booked:
            return Health.OFF, "Kalshi lists none of the ledger's latest."
        differences = [
            f"Kalshi paid {dollars(paid[ticker])} on {ticker}, and the ledger booked {dollars(payout)}."
            for ticker, payout in booked.items()
            if abs(paid[ticker] - payout) >= CENT
        ]
        if differences:
            return (
                Health.WARNING,
                f"{' '.join(differences)} Unless you held some too, a tick will correct it.",
            )
        return Health.OK, f"Kalshi paid what the ledger booked, in the last {len(booked)} of them."

    def _shards(self) -> Collection[int]:
        live = live_families(self._database, models_of(self._daemon.sports))
        live.update(self._daemon.rule.live_families)
        shipped = [family for sport in self._daemon.sports for family in sport.families]
        series = [name for family in shipped if family.name in live for name in family.series]
        if not live <= {family.name for family in shipped}:
            users = user_families(self._daemon.model_sources, self._daemon.rule, self._database, Failures())
            series += [name for family in users if family.name in live for name in family.series]
        shards = {
            contract.shard for name in series for contract in self._daemon.venue.listing(name).contracts
        }
        return sorted(shards) or ([BASEBALL_SHARD] if "baseball" in self._settings.trader_sports else [])
