"""What the demo did, read back from its ledger."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from decimal import Decimal

import typer

from db.database import Database
from db.ledger import read_entries, verify_stored
from markets.money import Dollars, dollars, probability
from strategy.accounting.entries import Cancellation, Fill, Intent, PositionEntry, Settlement
from trader.cli.tables import print_table
from trader.reporting.status import in_order
from trader.risk.halts import ACTIVE, WORDS
from wire.clock import EASTERN

_EVENTS: dict[type[PositionEntry], str] = {
    Intent: "placed",
    Cancellation: "cancelled",
    Fill: "filled",
    Settlement: "settled",
}


def print_orders(database: Database) -> None:
    """The whole life of a few positions: one that filled, and one cancelled for each reason."""
    events = list(read_entries(database, *_EVENTS))
    examples: dict[str | None, int] = {}
    for entry in sorted(events, key=lambda entry: entry.portfolio != "strict"):
        if isinstance(entry, Cancellation | Fill):
            examples.setdefault(entry.reason if isinstance(entry, Cancellation) else "filled", entry.position)
    titles = {entry.position: entry.title for entry in events if isinstance(entry, Intent)}
    print_table(
        "A few positions (strict trades on the simulated exchange, the others on paper)",
        ("Eastern time", "Portfolio", "Game", "Event", "Detail"),
        [
            (
                f"{entry.at.astimezone(EASTERN):%d %b %H:%M}",
                entry.portfolio,
                titles[position],
                _EVENTS[type(entry)],
                _detail(entry),
            )
            for position in sorted(set(examples.values()))
            for entry in events
            if entry.position == position
        ],
        left=range(5),
    )


def print_summary(database: Database, truth: Mapping[str, float]) -> None:
    """`truth` is each contract's hidden chance of YES."""
    audit = verify_stored(database)
    counts = Counter((entry.portfolio, type(entry)) for entry in read_entries(database, *_EVENTS))
    deserved: dict[str, Dollars] = defaultdict(Decimal)
    for fill in read_entries(database, Fill):
        worth = fill.side.price(probability(truth[fill.ticker]))
        deserved[fill.portfolio] += fill.count * (worth - fill.price) - fill.fee
    print_table(
        "Summary, at simulated prices",
        ("Portfolio", "Placed", "Cancelled", "Fills", "Settled", "Profit", "Expected"),
        [
            (
                portfolio.name,
                *(counts[portfolio.name, kind] for kind in _EVENTS),
                dollars(portfolio.profit, signed=True),
                dollars(deserved[portfolio.name], signed=True),
            )
            for portfolio in in_order(audit.portfolios.values())
        ],
    )
    typer.echo("Expected is what the same fills were worth at the hidden true chances. The rest is luck.")
    for halt in ACTIVE.get(database) or ():
        typer.echo(f"The strict portfolio was halted on the way: {WORDS[halt.reason]}.")
    typer.echo(f"Ledger verified: {audit.seq} entries. Head {audit.seq}:{audit.hash}")


def _detail(entry: PositionEntry) -> str:
    match entry:
        case Intent():
            return f"{entry.count:.0f} on {entry.outcome} at {entry.price:.2f}, model {entry.probability:.2f}"
        case Fill():
            return f"{entry.count:.0f} at {entry.price:.2f}, fee {dollars(entry.fee)}"
        case Cancellation():
            return f"{entry.dead:.0f} unfilled: {(entry.reason or entry.state).replace('_', ' ')}"
        case Settlement():
            return f"{entry.count:.0f} paid at {entry.value:.2f}: {dollars(entry.profit, signed=True)}"
    raise TypeError(entry)
