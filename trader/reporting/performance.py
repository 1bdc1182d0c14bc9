"""Each portfolio's lifetime record, and how much of it could be luck."""

from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
from msgspec import Struct

from markets.money import Dollars
from strategy.accounting.entries import Deposit, Mode
from strategy.accounting.portfolio import Portfolio
from trader.reporting.history import SettledHistory
from trader.reporting.rows import MILLION, Estimate, Rows, closing_value, drawdowns, returned, total
from trader.reporting.status import OVERDRAWN

ENOUGH_GAMES = 30
"""Below this a bootstrap interval is too narrow to found a claim on."""
_POINTS = 400
"""More than a chart can show."""


class TrackRecord(Struct, frozen=True):
    """Of settled bets, and of the parts of open ones that have been sold or written off."""

    bets: int
    won: int
    """Both count settled bets only. A void is not won."""
    in_part: int
    """How many open bets have such a part."""
    staked: Dollars
    fees: Dollars
    profit: Dollars
    returned: Estimate | None
    closing_value: Estimate | None
    net_closing_value: Estimate | None


class Curve(Struct, frozen=True):
    points: list[tuple[datetime, Dollars]]
    """Equity after each deposit, sale and settlement. A long run keeps each stretch's high and low."""
    drawdown: float
    worst_drawdown: float
    """At most 1. A deposit or a withdrawal is neither a fall nor a recovery."""


class RuleRecord(Struct, frozen=True):
    name: str
    first: date | None
    last: date | None
    """The dates of its bets' games."""
    record: TrackRecord


class Performance(Struct, frozen=True):
    key: str
    name: str
    mode: Mode
    allotted: Dollars
    equity: Dollars
    profit: Dollars
    record: TrackRecord
    curve: Curve
    answer: str
    evidence: str
    """Whether the record is more than luck: in a few words, and in a sentence or two."""
    label: str
    """Its name, or the names of the rules that it has followed in turn."""
    rules: list[RuleRecord]
    """The record under each of those, if there are several."""
    caveats: list[str]


class ProtocolRecord(Struct, frozen=True):
    protocol: str
    family: str
    record: TrackRecord


def performances(history: SettledHistory) -> list[Performance]:
    return [_performance(history, each) for each in history.portfolios.values()]


def by_protocol(history: SettledHistory, portfolio: str) -> list[ProtocolRecord]:
    """Newest first. A position counts under the protocol of its first order that filled."""
    results = history.results(portfolio)

    def under(rows: Rows) -> ProtocolRecord:
        protocol, family = (rows[name][0].decode() for name in ("protocol", "family"))
        return ProtocolRecord(
            protocol, family, history.memo((portfolio, protocol), rows, lambda: record(rows))
        )

    def compute() -> list[ProtocolRecord]:
        groups = [results[results["protocol"] == name] for name in np.unique(results["protocol"])]
        return [under(rows) for rows in sorted(groups, key=lambda rows: -rows["id"].min())]

    return history.memo(("protocols", portfolio), results, compute)


def label(history: SettledHistory, portfolio: str) -> str:
    return ", then ".join(history.rules(portfolio))


def deposits(history: SettledHistory, portfolio: str) -> list[Deposit]:
    return [entry for entry in history.deposits if entry.mode.key(entry.portfolio) == portfolio]


def record(results: Rows) -> TrackRecord:
    return TrackRecord(
        bets=int((~results["open"]).sum()),
        won=int(((results["profit"] > 0) & ~results["open"] & ~results["void"]).sum()),
        in_part=int(results["open"].sum()),
        staked=total(results["stake"]),
        fees=total(results["fees"] + results["sale_fees"]),
        profit=total(results["profit"]),
        returned=returned(results),
        closing_value=closing_value(results, after_fees=False),
        net_closing_value=closing_value(results, after_fees=True),
    )


def weigh_luck(found: TrackRecord) -> tuple[str, str]:
    if found.returned is None:
        return "No evidence yet", "No bet has settled."
    games = found.returned.games
    if games < ENOUGH_GAMES:
        count = f"{games} game{'s' * (games > 1)}"
        return "Too early to say", f"Over {count}, luck alone can produce almost any result."
    answer, evidence = {
        0: ("It could be luck", "includes zero, so this record shows neither an edge nor the lack of one"),
        1: ("Ahead of luck, so far", "is above zero. Luck alone does that one time in 40, and more often for"
            " a record that is checked daily"),
        -1: ("Worse than bad luck", "is below zero, so these bets have probably had no edge after fees"),
    }[found.returned.sign]  # fmt: skip
    return answer, f"Over {games:,} games, the 95% interval of the return {evidence}."


def _performance(history: SettledHistory, portfolio: Portfolio) -> Performance:
    key = portfolio.key
    results, paid_in = history.results(key), deposits(history, key)
    found = history.memo(("record", key), results, lambda: record(results))
    gains = history.gains(key)
    curve = history.memo(("curve", key, len(paid_in)), gains, lambda: _curve(gains, paid_in))
    names = history.rules(key)
    rules = history.memo(("rules", key, *names), results, lambda: _by_rule(results, names))
    answer, evidence = weigh_luck(found)
    return Performance(
        *(key, portfolio.name, portfolio.mode, portfolio.allotted, portfolio.equity, portfolio.profit),
        record=found,
        curve=curve,
        answer=answer,
        evidence=evidence,
        label=label(history, key),
        rules=rules,
        caveats=_caveats(portfolio, curve),
    )


def _by_rule(results: Rows, names: list[str]) -> list[RuleRecord]:
    records = []
    for name in names if len(names) > 1 else ():
        own = results[results["rule"] == hash(name)]
        days = list(map(date.fromordinal, np.unique(own["day"]).tolist()))
        records.append(RuleRecord(name, min(days, default=None), max(days, default=None), record(own)))
    return records


def _caveats(portfolio: Portfolio, curve: Curve) -> list[str]:
    caveats = [OVERDRAWN] if portfolio.cash < 0 else []
    if curve.worst_drawdown >= 1:
        caveats.append("Its equity has been at or below zero, and a drawdown is shown as no more than 100%.")
    return caveats


def _curve(gains: Rows, paid_in: list[Deposit]) -> Curve:
    times = np.concatenate([[entry.at.timestamp() for entry in paid_in], gains["settled"]])
    if not len(times):
        return Curve([], 0, 0)
    order = np.argsort(times, kind="stable")
    amounts = np.array([round(entry.amount * MILLION) for entry in paid_in], np.int64)
    equity = np.concatenate([amounts, gains["profit"]])[order].cumsum()
    profit = np.concatenate([np.zeros_like(amounts), gains["profit"]])[order].cumsum()
    # Bets that settle together have no order, so equity between them is no peak or trough.
    last = np.append(np.diff(times[order]) > 0, True)
    times, equity, profit = times[order][last], equity[last], profit[last]
    drawdown = np.minimum(drawdowns(equity, profit), 1)
    kept = {0, len(equity) - 1}
    for stretch in np.array_split(np.arange(len(equity)), min(len(equity), _POINTS // 2)):
        kept |= {stretch[equity[stretch].argmin()], stretch[equity[stretch].argmax()]}
    points = [
        (datetime.fromtimestamp(times[n], UTC), Decimal(int(equity[n])) / MILLION) for n in sorted(kept)
    ]
    return Curve(points, float(drawdown[-1]), float(drawdown.max()))
