"""`trader status`, as tables."""

from collections.abc import Iterable
from datetime import datetime

import typer

from markets.money import dollars
from trader.cli.tables import print_table
from trader.cli.views import eastern_time
from trader.reporting.status import OVERDRAWN, PortfolioStatus, Status


def print_status(status: Status, shown: PortfolioStatus | None, lines: Iterable[str], now: datetime) -> None:
    """A line for each portfolio, and the one that is `shown` in full."""
    typer.echo(
        f"Last tick {eastern_time(status.last_tick)}. {status.why}" if status.last_tick else status.why
    )
    for line in (*lines, *(block.words for block in status.blocks)):
        typer.echo(line)
    if shown is None:
        return
    print_table(
        "\nPortfolios (equity has positions at cost, and no unrealised profit)",
        ("Portfolio", "Mode", "Cash", "Equity", "Realised", "Unrealised", "Positions", "Orders"),
        [
            (
                *(p.name, p.mode, dollars(p.cash), dollars(p.equity), dollars(p.profit, signed=True)),
                *(p.unrealised_words, len(p.positions), len(p.open_orders)),
            )
            for p in status.portfolios
        ],
        left=(0, 1),
    )
    for each in status.portfolios:
        if each.cash < 0:
            typer.echo(f"{each.name} ({each.mode}): {OVERDRAWN}")
    _print_positions(shown, now)
    _print_orders(shown)
    typer.echo(f"Ledger head {status.head}")


def _print_positions(portfolio: PortfolioStatus, now: datetime) -> None:
    name = f"{portfolio.name} ({portfolio.mode})"
    if not portfolio.positions:
        typer.echo(f"{name} holds no position.")
        return
    print_table(
        f"Positions of {name}",
        ("Date", "Contract", "Side", "Count", "Cost", "Bid", "Book read", "Unrealised"),
        [
            (
                *(held.day, held.ticker, held.side, f"{held.count:.2f}", dollars(held.cost)),
                "none" if held.bid is None else f"{held.bid:.3f}",
                held.bid_age(now),
                "unknown" if held.unrealised is None else dollars(held.unrealised, signed=True),
            )
            for held in portfolio.positions
        ],
        left=(0, 1, 2),
    )


def _print_orders(portfolio: PortfolioStatus) -> None:
    if portfolio.open_orders:
        print_table(
            f"Open orders of {portfolio.name} ({portfolio.mode})",
            ("Contract", "Side", "State", "Left", "Price"),
            [
                (order.ticker, order.side, order.state, f"{order.remaining:.2f}", f"{order.price:.3f}")
                for order in portfolio.open_orders
            ],
            left=range(3),
        )
