"""The slate and the status, as JSON and as tables."""

from datetime import datetime
from decimal import Decimal

import msgspec
import typer

from markets.money import dollars
from markets.skips import Reason
from trader.cli.tables import print_table
from trader.halts import Halt
from trader.slate import Slate
from trader.status import Status
from wire.clock import EASTERN


class SlateRow(msgspec.Struct):
    game_id: int | str
    sport: str
    start: datetime
    away: str
    home: str
    p_home: float | None
    market_home: float | None
    outcome: str | None
    edge: float | None
    reason: Reason | None
    verdict: str


def print_json(value: object) -> None:
    typer.echo(msgspec.json.format(msgspec.json.encode(value)))


def slate_rows(slate: Slate, portfolio: str) -> list[SlateRow]:
    rows = []
    for game in slate.games:
        if game.whole_season:
            continue
        line, decision = game.line(game.home), game.decision(portfolio)
        rows.append(
            SlateRow(
                game_id=int(game.id) if game.id.isdecimal() else game.id,
                sport=game.sport,
                start=game.start,
                away=game.away,
                home=game.home,
                p_home=_number(line.chance if line else None),
                market_home=_number(line.mid if line else None),
                outcome=decision.outcome,
                edge=_number(decision.edge),
                reason=decision.reason,
                verdict=decision.reason.words if decision.reason else f"back {decision.outcome}",
            )
        )
    return rows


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


def print_status(status: Status, halts: list[Halt]) -> None:
    typer.echo(f"Last tick {_time(status.last_tick)}. {status.why}" if status.last_tick else status.why)
    for line in [halt.explain() for halt in halts] or ["Trading is halted."] * status.halted:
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


def _number(value: Decimal | None) -> float | None:
    return None if value is None else float(value)


def _time(moment: datetime) -> str:
    return f"{moment.astimezone(EASTERN):%a %d %b %H:%M %Z}"
