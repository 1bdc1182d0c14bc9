"""A replay's results, for a terminal and for a spreadsheet."""

import textwrap
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import Any

from markets.money import Dollars, dollars
from strategy.accounting.position import Position
from strategy.forecast import Layer
from trader.cli.tables import print_table
from trader.plugins.study import Trial
from trader.reporting.rows import Estimate
from trader.research.quotes import ASSUMED_SIZE
from trader.research.record import Record
from trader.research.replay import Replayed
from wire.spreadsheet import as_csv

_COLUMNS = "portfolio date game_id ticker side placed count cost fees probability close value profit equity"


def print_records(title: str, heading: str, records: Mapping[Any, Record]) -> None:
    print_table(
        title,
        (heading, "Bets", "Staked", "Final equity", "Drawdown", "Return on stakes, % [95%]"),
        [
            (name, r.bets, dollars(r.staked), dollars(r.equity[-1]), f"{r.drawdown:.1%}", _points(r.returned))
            for name, r in records.items()
        ],
    )
    print_table(
        "Edge for each contract, and closing-line value for each bet, in points [95%]",
        (heading, "Claimed", "Realised", "Closes", "Closing value", "After fees"),
        [
            (
                name,
                f"{100 * r.claimed_edge:+.1f}",
                _points(r.realised_edge),
                r.closing_value.games if r.closing_value else 0,
                _points(r.closing_value),
                _points(r.net_closing_value),
            )
            for name, r in records.items()
        ],
    )
    print("* The interval covers zero, or there are too few games for one: this cannot be told from luck.\n")


def curve(positions: Sequence[Position], record: Record, trial: Trial) -> dict[date, Dollars]:
    """Equity at first, and after the games of each day."""
    points = {trial.first - timedelta(1): record.equity[0]}
    equity = record.equity[0]
    for position in sorted(positions, key=lambda position: position.day):
        points[position.day] = equity = equity + position.profit
    return points | {trial.last: equity}


def print_curves(curves: Mapping[str, Mapping[date, Dollars]]) -> None:
    months = sorted({f"{day:%Y-%m}" for points in curves.values() for day in list(points)[1:]})
    rows = [
        [
            month,
            *(
                dollars([e for day, e in points.items() if f"{day:%Y-%m}" <= month][-1])
                for points in curves.values()
            ),
        ]
        for month in months
    ]
    print_table("Equity at the end of each month", ("Month", *curves), rows)


def print_terms(done: Replayed, trial: Trial) -> None:
    left_out = [(why, f"{count:,}") for why, count in done.left_out.most_common()]
    print_table(
        f"Left out: {done.left_out.total():,} of {done.quotes:,} quotes", ("Because", "Quotes"), left_out
    )
    lineups = "The actual line-ups are known in the last hour." if trial.layer is Layer.CONFIRMED else ""
    print("Assumed:")
    for assumption in (
        "Forecasts are walk-forward, from the results that were in by the time of each quote.",
        f"Those who did start stand for the probable starters, who may not have been named yet. {lineups}",
        f"Books have one level: {ASSUMED_SIZE:,} contracts deep in the {done.unsized:,} quotes with no size.",
        "Fees are Kalshi's standard taker fee. Games started as scheduled; postponed ones are left out.",
        "A close is a good mid in the last 30 minutes, later than the bet. Not every bet has one.",
    ):
        print(textwrap.fill(assumption, 110, initial_indent="- ", subsequent_indent="  "))


def bets_csv(done: Replayed, records: Mapping[str, Record]) -> bytes:
    rows = (
        (
            *(name, p.day, p.game, p.ticker, p.side, p.orders[0].at.isoformat(), p.bought, p.outlay, p.fees),
            *(p.orders[0].probability, p.close, p.value, p.profit, equity),
        )
        for name, positions in done.settled.items()
        for p, equity in zip(positions, records[name].equity[1:], strict=True)
    )
    return as_csv(_COLUMNS.split(), rows)


def _points(found: Estimate | None) -> str:
    return found.in_points + (" " if found.sign else "*") if found else "too few"
