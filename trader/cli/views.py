"""The slate and a check of the ledger, as tables."""

from collections.abc import Collection
from datetime import datetime

import typer

from db.chain import Audit
from markets.money import dollars
from trader.cli.tables import print_table
from trader.reporting.slate_rows import SlateRow
from trader.reporting.status import in_order
from wire.clock import EASTERN


def print_slate(rows: list[SlateRow]) -> None:
    if not rows:
        typer.echo("No game is scheduled in the next few days.")
        return
    print_table(
        "Slate (model and market are the home side's chance; edge is net of fees)",
        ("Start", "Game", "Model", "Market", "Best edge", "Verdict"),
        [
            (
                eastern_time(row.start),
                f"{row.away} at {row.home}" if row.away else row.home,
                "" if row.p_home is None else f"{row.p_home:.1%}",
                "" if row.market_home is None else f"{row.market_home:.1%}",
                "" if row.edge is None else f"{row.outcome} {100 * row.edge:+.1f}",
                row.verdict,
            )
            for row in rows
        ],
        left=(0, 1, 5),
    )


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


def eastern_time(moment: datetime) -> str:
    return f"{moment.astimezone(EASTERN):%a %d %b %H:%M %Z}"
