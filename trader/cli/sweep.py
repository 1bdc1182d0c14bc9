"""`trader research sweep`: the rule under many settings."""

from datetime import date
from typing import Annotated

import typer

from trader.cli import options, past_prices
from trader.cli.options import AsJson, Competition, First, Last, LayerName, Out, Plot
from trader.cli.output import deliver
from trader.cli.past_prices import Depth, Families, Prices, QuoteFiles, Spread


def sweep(
    vary: Annotated[
        list[str],
        typer.Option(metavar="KEY=A,B,...", help="A protocol key and its values. Repeat it for a grid."),
    ],
    first: First,
    last: Last,
    split: Annotated[
        date | None,
        options.day_option(
            "--split", "Choose before it and report from it. Default: the last two fifths of the seasons."
        ),
    ] = None,
    prices: Prices = "open",
    spread: Spread = None,
    depth: Depth = None,
    quotes: QuoteFiles = None,
    family: Families = None,
    portfolio: Annotated[str | None, typer.Option(help="Default: the live one.")] = None,
    layer: LayerName = "confirmed",
    competition: Competition = None,
    out: Out = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Replay every combination of settings, choose the best on earlier seasons, and report it on later."""
    from strategy.forecast import Layer
    from trader.cli import sweep_tables
    from trader.plugins.study import Trial
    from trader.research import sweep as sweeping
    from trader.research.settings_grid import settings_of
    from trader.settings import load_settings

    family = family or ["winner"]
    settings, trial = load_settings(), Trial(first, last, Layer(layer))
    source = past_prices.source_of(prices, spread, depth, quotes)
    bankroll = settings.trader_bankroll or past_prices.STAKE
    grid = settings_of(vary, settings.trader_protocol)
    for setting in grid:
        past_prices.portfolios(portfolio or setting.rule.live_portfolio, setting.rule, source)
    with past_prices.loaded(source, family, trial, competition) as (past, seen):
        seasons = sweeping.Seasons(past, seen, split, bankroll)
    found = sweeping.sweep(seasons, grid, portfolio)
    title = f"Sweep of {', '.join(family)} on {source}, {first} to {last}"
    deliver(
        {"from": first, "to": last, "prices": prices, "bankroll": float(bankroll), **found._asdict()},
        lambda: sweep_tables.print_sweep(title, found, bankroll),
        as_json=as_json,
        files=[
            (out, lambda _: sweep_tables.sweep_csv(found)),
            (plot, lambda path: sweep_tables.picture(found, title, path)),
        ],
    )
