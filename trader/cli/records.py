"""A replay's results, for a terminal and for a spreadsheet."""

import textwrap
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from markets.money import Dollars, dollars
from strategy.accounting.position import Position
from strategy.forecast import Layer
from trader.cli.past_prices import Source
from trader.cli.tables import print_table
from trader.plugins.study import OPEN, Trial
from trader.reporting.rows import Estimate
from trader.research.quotes import ASSUMED_SIZE
from trader.research.record import Record
from trader.research.replay import Brake, Replayed
from trader.research.resting import Fills
from trader.research.sportsbook import AHEAD
from wire.spreadsheet import as_csv

_COLUMNS = "portfolio date game_id ticker side placed count cost fees probability close value profit equity"
LUCK = "* The interval covers zero, or there are too few games for one: this cannot be told from luck."
_MONTHS_SHOWN = 24


def print_records(title: str, heading: str, records: Mapping[Any, Record]) -> None:
    print_table(
        title,
        (heading, "Bets", "Staked", "Final equity", "Drawdown", "Return on stakes, % [95%]"),
        [
            (
                name,
                r.bets,
                dollars(r.staked),
                dollars(r.equity[-1]),
                f"{r.drawdown:.1%}",
                in_points(r.returned),
            )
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
                in_points(r.realised_edge),
                r.closing_value.games if r.closing_value else 0,
                in_points(r.closing_value),
                in_points(r.net_closing_value),
            )
            for name, r in records.items()
        ],
    )
    print(LUCK, end="\n\n")


def print_fills(fills: Mapping[str, Fills]) -> None:
    rows = [
        (
            name,
            each.orders,
            f"{each.filled_orders} ({each.fill_rate:.0%})",
            f"{each.filled_contracts:,.0f} of {each.contracts:,.0f}",
            in_points(each.filled_closing_value),
            in_points(each.unfilled_closing_value),
        )
        for name, each in fills.items()
    ]
    if rows:
        print_table(
            "Post-only orders, and their closing-line value after the maker's fee, in points [95%]",
            ("Portfolio", "Orders", "Filled", "Contracts", "Value of the filled", "Of the unfilled"),
            rows,
        )


def curve(positions: Sequence[Position], record: Record, trial: Trial) -> dict[date, Dollars]:
    """Equity at first, and after the games of each day."""
    points = {trial.first - timedelta(1): record.equity[0]}
    equity = record.equity[0]
    for position in sorted(positions, key=lambda position: position.day):
        points[position.day] = equity = equity + position.profit
    return points | {trial.last: equity}


def print_curves(curves: Mapping[str, Mapping[date, Dollars]]) -> None:
    days = {day for points in curves.values() for day in list(points)[1:]}
    is_long = len({(day.year, day.month) for day in days}) > _MONTHS_SHOWN
    period, form = ("year", "%Y") if is_long else ("month", "%Y-%m")
    ends = {f"{day:{form}}": day for day in sorted(days)}
    rows = [
        [name, *(dollars(points[max(day for day in points if day <= end)]) for points in curves.values())]
        for name, end in ends.items()
    ]
    print_table(f"Equity at the end of each {period}", (period.title(), *curves), rows)


def print_brakes(brakes: Mapping[str, Sequence[Brake]]) -> None:
    rows = [
        (name, each.date, dollars(each.peak), dollars(each.equity), f"{1 - each.equity / each.peak:.0%}")
        for name, own in brakes.items()
        for each in own
    ]
    if rows:
        title = "The brake would have stopped real money. The replay resumed at once, from a new peak"
        print_table(title, ("Portfolio", "Date", "Peak", "Equity", "Fall"), rows)
    else:
        print("The brake would not have stopped any portfolio that can trade real money.\n")


def print_terms(done: Replayed, trial: Trial, source: Source) -> None:
    left_out = [(why, f"{count:,}") for why, count in done.left_out.most_common()]
    print_table(
        f"Left out: {done.left_out.total():,} of {done.quotes:,} quotes", ("Because", "Quotes"), left_out
    )
    print("Assumed:")
    for assumption in assumptions(done, trial, source):
        print_wrapped(assumption, "- ")


def assumptions(done: Replayed, trial: Trial, source: Source) -> list[str]:
    if source.prices == OPEN:
        known = "Neither the line-ups nor the previous day's results are known."
    elif trial.layer is Layer.CONFIRMED:
        known = "The actual line-ups are known in the last hour."
    else:
        known = "The line-ups are not known."
    common = [
        "Forecasts are walk-forward, from the results that were in by the time of each quote.",
        f"Those who did start stand for the probable starters, who may not have been named yet. {known}",
        "Fees are Kalshi's standard ones. Games started as scheduled; postponed ones are left out.",
    ]
    if source.is_sportsbook:
        hours = AHEAD[source.prices].total_seconds() / 3600
        return [
            "These are not Kalshi's prices. Sportsbook lines have no times, openers take only small stakes, "
            "and some are wrong.",
            *common,
            f"Each line, less the bookmaker's margin, is the mid of a book {source.spread} wide and "
            f"{source.depth:,} contracts deep, seen once, {hours:g} hours before the start.",
            "The close is the sportsbook's closing line, less its margin.",
        ]
    return [
        *common,
        f"A book has one level unless its depth was imported. It is {ASSUMED_SIZE:,} contracts deep in the "
        f"{done.unsized:,} quotes with no size.",
        "A resting order fills when imported trades have used up the size ahead of it, or when a later book "
        "goes through it. In a market with no trades imported, it fills only when the price falls.",
        "A close is a good mid in the last 30 minutes, later than the bet. Not every bet has one.",
    ]


def print_wrapped(text: str, bullet: str = "") -> None:
    print(textwrap.fill(text, 110, initial_indent=bullet, subsequent_indent=" " * len(bullet)))


def figures(record: Record) -> dict[str, object]:
    """For `--json`. Each estimate is a plain number, and its 95% interval is under `intervals`."""
    estimates = {
        "return_on_stakes": record.returned,
        "realised_edge": record.realised_edge,
        "closing_value": record.closing_value,
        "net_closing_value": record.net_closing_value,
    }
    return {
        "bets": record.bets,
        "staked": float(record.staked),
        "profit": float(record.profit),
        "equity": float(record.equity[-1]),
        "drawdown": record.drawdown,
        "claimed_edge": record.claimed_edge,
        "closes": record.closing_value.games if record.closing_value else 0,
        **_estimates(estimates),
    }


def fill_figures(fills: Fills) -> dict[str, object]:
    values = {
        "filled_closing_value": fills.filled_closing_value,
        "unfilled_closing_value": fills.unfilled_closing_value,
    }
    return {
        "orders": fills.orders,
        "filled_orders": fills.filled_orders,
        "fill_rate": fills.fill_rate,
        "contracts": float(fills.contracts),
        "filled_contracts": float(fills.filled_contracts),
        "filled_closes": fills.filled_closing_value.games if fills.filled_closing_value else 0,
        "unfilled_closes": fills.unfilled_closing_value.games if fills.unfilled_closing_value else 0,
        **_estimates(values),
    }


def _estimates(estimates: Mapping[str, Estimate | None]) -> dict[str, object]:
    return {
        **{name: found.value if found else None for name, found in estimates.items()},
        "intervals": {
            name: (found.low, found.high) if found and found.low is not None else None
            for name, found in estimates.items()
        },
    }


def brake_figures(brake: Brake) -> dict[str, object]:
    return {"date": brake.date, "equity": float(brake.equity), "peak": float(brake.peak)}


def picture(curves: Mapping[str, Mapping[date, Dollars]], title: str, path: Path) -> bytes:
    from trader.research import plots

    return plots.equity(curves, title, path)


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


def in_points(found: Estimate | None) -> str:
    return found.in_points + (" " if found.sign else "*") if found else "too few"
