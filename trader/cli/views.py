"""The slate, the status and a check of the ledger, as JSON and as tables."""

from collections.abc import Collection, Iterable
from datetime import datetime

import msgspec
import typer

from db.chain import Audit
from markets.money import dollars
from trader.cli.tables import print_table
from trader.reporting.slate_rows import SlateRow
from trader.reporting.status import Status, in_order
from trader.reporting.trading_state import Notice
from trader.risk.halts import Halt
from wire.clock import EASTERN


def print_json(value: object) -> None:
    typer.echo(msgspec.json.format(msgspec.json.encode(value)))


def print_slate(rows: list[SlateRow]) -> None:
    if not rows:
        typer.echo("No game is scheduled in the next few days.")
        return
    print_table(
        "Slate (model and market are the home side's chance; edge is net of fees)",
        ("Start", "Game", "Model", "Market", "Best edge", "Verdict"),
        [
            (
                _time(row.start),
                f"{row.away} at {row.home}",
                "" if row.p_home is None else f"{row.p_home:.1%}",
                "" if row.market_home is None else f"{row.market_home:.1%}",
                "" if row.edge is None else f"{row.outcome} {100 * row.edge:+.1f}",
                row.verdict,
            )
            for row in rows
        ],
        left=(0, 1, 5),
    )


def print_status(status: Status, notices: Iterable[Notice], halts: list[Halt]) -> None:
    typer.echo(f"Last tick {_time(status.last_tick)}. {status.why}" if status.last_tick else status.why)
    for line in (*map(str, notices), *(halt.explain() for halt in halts)):
        typer.echo(line)
    if not status.portfolios:
        return
    print_table(
        "\nPortfolios (positions count at cost)",
        ("Portfolio", "Mode", "Cash", "Equity", "Profit", "Positions", "Orders"),
        [
            (
                *(p.name, p.mode, dollars(p.cash), dollars(p.equity), dollars(p.profit, signed=True)),
                *(len(p.positions), len(p.open_orders)),
            )
            for p in status.portfolios
        ],
        left=(0, 1),
    )
    held = [
        (
            f"{p.name} ({p.mode})",
            position.ticker,
            position.side,
            f"{position.count:.2f}",
            dollars(position.cost),
        )
        for p in status.portfolios
        for position in p.positions
    ]
    if held:
        print_table("Positions", ("Portfolio", "Contract", "Side", "Count", "Cost"), held, left=(0, 1, 2))
    orders = [
        (
            f"{p.name} ({p.mode})",
            order.ticker,
            order.side,
            order.state,
            f"{order.remaining:.2f}",
            f"{order.price:.3f}",
        )
        for p in status.portfolios
        for order in p.open_orders
    ]
    if orders:
        print_table(
            "Open orders", ("Portfolio", "Contract", "Side", "State", "Left", "Price"), orders, left=range(4)
        )
    typer.echo(f"Ledger head {status.head}")


def print_audit(audit: Audit, witnesses: Collection[int]) -> None:
    if not audit.seq:
        typer.echo("The ledger is empty, so there is nothing to verify.")
        return
    typer.echo(f"Verified {audit.seq} entries. Head {audit.seq}:{audit.hash}")
    if audit.portfolios:
        print_table(
            "\nRecomputed from the entries",
            ("Portfolio", "Mode", "Paid in", "Cash", "Equity", "Profit"),
            [
                (
                    p.name,
                    p.mode,
                    *map(dollars, (p.allotted, p.cash, p.equity)),
                    dollars(p.profit, signed=True),
                )
                for p in in_order(audit.portfolios.values())
            ],
            left=(0, 1),
        )
    if witnesses:
        typer.echo(f"Entries 1 to {max(witnesses)} are as they were when witnessed.")
    else:
        typer.echo("Without --witness, this cannot show that the whole chain was not rewritten or cut short.")


def _time(moment: datetime) -> str:
    return f"{moment.astimezone(EASTERN):%a %d %b %H:%M %Z}"
