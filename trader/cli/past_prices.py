"""The options that say which past prices `replay` and `sweep` trade, and the loading of them."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal, InvalidOperation
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

import typer

from trader.cli import options
from wire.errors import BadInput

if TYPE_CHECKING:
    from strategy.rule.config import RuleConfig
    from trader.plugins.study import Trial
    from trader.research.past_markets import PastMarkets
    from trader.research.quotes import Quote

KALSHI = "kalshi"
STAKE = Decimal(100)
_SPREAD = Decimal("0.01")


def _spread(text: str) -> Decimal:
    try:
        if 0 < (spread := Decimal(text)) < 1:
            return spread
    except InvalidOperation:
        pass
    raise typer.BadParameter(f"{text!r} is not in dollars, above 0 and below 1. Write two cents as 0.02.")


Families = Annotated[
    list[str] | None, typer.Option(help="Repeat it to trade several from one bankroll. Default: winner.")
]
Prices = Annotated[
    Literal["kalshi", "open", "close"],
    typer.Option(help="Kalshi's quotes, or imported sportsbook lines at their open or their close."),
]
Spread = Annotated[
    Decimal | None,
    typer.Option(parser=_spread, metavar="DOLLARS", help=f"Around a sportsbook line. Default: {_SPREAD}."),
]
Depth = Annotated[
    int | None,
    typer.Option(min=1, max=10**9, metavar="CONTRACTS", help="Offered at a sportsbook line. Default: 1000."),
]
QuoteFiles = Annotated[
    list[Path] | None, typer.Option(metavar="CSV", help="Replay these, and not the stored quotes.")
]


class Source(NamedTuple):
    prices: str
    spread: Decimal
    depth: Decimal
    files: Sequence[Path]

    @property
    def is_sportsbook(self) -> bool:
        return self.prices != KALSHI

    def __str__(self) -> str:
        return f"the sportsbooks' {self.prices}" if self.is_sportsbook else "Kalshi's quotes"


def source_of(prices: str, spread: Decimal | None, depth: int | None, files: Sequence[Path] | None) -> Source:
    from trader.research.quotes import ASSUMED_SIZE

    if prices == KALSHI and (spread or depth):
        raise BadInput("--spread and --depth are for sportsbook lines. Add --prices open or --prices close.")
    if prices != KALSHI and files:
        raise BadInput("--quotes gives Kalshi's prices, so it needs --prices kalshi.")
    return Source(prices, spread or _SPREAD, Decimal(depth or ASSUMED_SIZE), files or ())


def portfolios(asked: str | None, rule: "RuleConfig", source: Source) -> list[str]:
    """The one that was asked for, or all that these prices can test."""
    from trader.research.screen import posts

    testable = [name for name in rule.portfolios if not (source.is_sportsbook and posts(rule, name))]
    if asked is None:
        # A replay trades the families that it is given, promoted or not, so `unproven` would repeat `strict`.
        return [name for name in testable if rule.portfolios[name].promoted is not False]
    if asked not in rule.portfolios:
        raise BadInput(f"{asked!r} is not a portfolio. They are: {', '.join(rule.portfolios)}.")
    if asked not in testable:
        raise BadInput(f"{asked} posts bids, and a sportsbook line has no later trades that could fill them.")
    return [asked]


@contextmanager
def loaded(
    source: Source, families: Sequence[str], trial: "Trial", competition: str | None
) -> Iterator[tuple["PastMarkets", Iterable["Quote"]]]:
    """Stored quotes are read a page at a time, so the database stays open."""
    from trader.research.past_markets import load_past_markets
    from trader.research.quotes import from_files
    from trader.research.sportsbook import Terms, load_lines

    # An iterator lets go of its list at the end.
    given = iter(from_files(source.files)[0]) if source.files else None
    with options.opened() as database:
        if source.is_sportsbook:
            terms = Terms(source.prices, source.spread, source.depth)
            yield load_lines(database, families, trial, competition, terms)
        else:
            past = load_past_markets(database, families, trial, competition)
            yield past, past.quotes(database) if given is None else given
