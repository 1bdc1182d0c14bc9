"""The site's figures, as tables for a terminal."""

import typer

from markets.money import dollars
from trader.cli.tables import print_table
from trader.reporting.parlays import STAKE, Parlays
from trader.reporting.performance import Performance, TrackRecord
from trader.reporting.rows import Estimate


def print_performances(found: list[Performance]) -> None:
    if not found:
        typer.echo("Nothing has been traded yet.")
        return
    print_table(
        "Settled bets, after fees [95% interval]",
        ("Portfolio", "Mode", "Bets", "Profit", "Worst drawdown", "Return, %", "Closing-line value, points"),
        [
            (name, p.mode, record.bets, dollars(record.profit, signed=True), drawdown, *_estimates(record))
            for p in found
            for name, record, drawdown in (
                (p.label, p.record, f"{p.curve.worst_drawdown:.1%}"),
                *((f"- under {rule.name}", rule.record, "") for rule in p.rules),
            )
        ],
        left=(0, 1),
    )
    for p in found:
        parts = ["Profit includes what open bets have realised."] if p.record.in_part else []
        typer.echo(" ".join([f"{p.label} ({p.mode}): {p.answer}.", p.evidence, *parts, *p.caveats]))


def print_parlays(found: list[Parlays]) -> None:
    if not any(report.pairs for report in found):
        typer.echo("No day has settled strict bets on two different games yet.")
        return
    print_table(
        f"Parlays: {dollars(STAKE)} on each same-day pair of settled strict bets [95% interval, by day]",
        ("Mode", "Pairs", "Won", "Staked", "Profit", "Return, %", "The same bets singly, %"),
        [
            (
                *(r.mode, r.pairs, r.won, dollars(r.staked), dollars(r.profit, signed=True)),
                *(_estimate(r.returned), _estimate(r.singles_returned)),
            )
            for r in found
        ],
    )
    typer.echo("None was placed. Each pays the product of its legs' payouts, which no exchange need offer.")


def _estimates(record: TrackRecord) -> tuple[str, str]:
    return _estimate(record.returned), _estimate(record.net_closing_value)


def _estimate(found: Estimate | None) -> str:
    return found.in_points if found else "none"
