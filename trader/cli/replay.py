"""`trader research replay`: what the forecasts are worth against Kalshi's prices."""

from typing import Annotated, Literal

import typer

from trader.cli import past_prices
from trader.cli.options import AsJson, Competition, First, Last, LayerName, Out, Plot
from trader.cli.output import deliver
from trader.cli.past_prices import Depth, Families, Prices, QuoteFiles, Spread
from wire.errors import BadInput


def replay(
    first: First,
    last: Last,
    prices: Prices = "kalshi",
    spread: Spread = None,
    depth: Depth = None,
    quotes: QuoteFiles = None,
    family: Families = None,
    portfolio: Annotated[str | None, typer.Option(help="Only this one.")] = None,
    by: Annotated[
        Literal["season", "hours"] | None,
        typer.Option(help="Also split the bets by season or hours to start."),
    ] = None,
    layer: LayerName = "confirmed",
    competition: Competition = None,
    out: Out = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Trade past prices on paper, under TRADER_PROTOCOL, from TRADER_BANKROLL or $100."""
    from strategy.forecast import Layer
    from strategy.rule.config import load_rule
    from trader.cli import records
    from trader.plugins.study import Trial
    from trader.research import record, resting
    from trader.research import replay as replaying
    from trader.settings import load_settings

    family = family or ["winner"]
    settings, trial = load_settings(), Trial(first, last, Layer(layer))
    rule, bankroll = load_rule(settings.trader_protocol), settings.trader_bankroll or past_prices.STAKE
    source = past_prices.source_of(prices, spread, depth, quotes)
    names = past_prices.portfolios(portfolio, rule, source)
    with past_prices.loaded(source, family, trial, competition) as (past, seen):
        done = replaying.replay(past, seen, rule, names, bankroll)
    if not done.quotes:
        raise BadInput(
            f"There are no quotes for games from {first} to {last}. Run `trader data import quotes FILE`."
        )
    split = record.by_season if by == "season" else record.by_hours
    whole = {name: record.summarise(done.settled[name], bankroll) for name in names}
    parts = {name: split(done.settled[name], bankroll) if by else {} for name in names}
    curves = {name: records.curve(done.settled[name], whole[name], trial) for name in names}
    fills = {name: resting.summarise_fills(posted) for name, posted in done.posted.items()}
    title = f"Replay of {', '.join(family)} on {source}, {first} to {last}"

    def print_tables() -> None:
        records.print_records(title, "Portfolio", whole)
        for name in filter(parts.get, names):
            records.print_records(f"{name}, by {by}", str(by).title(), parts[name])
        records.print_fills(fills)
        records.print_curves(curves)
        records.print_brakes(done.brakes)
        records.print_terms(done, trial, source)

    portfolios = [
        {
            "name": name,
            **records.figures(whole[name]),
            "resting": records.fill_figures(fills[name]) if name in fills else None,
            "brakes": list(map(records.brake_figures, done.brakes[name])),
            "by": [{"name": part, **records.figures(own)} for part, own in parts[name].items()],
        }
        for name in names
    ]
    terms = {"from": first, "to": last, "prices": prices, "families": family, "bankroll": float(bankroll)}
    notes = {
        "quotes": done.quotes,
        "left_out": done.left_out,
        "assumed": records.assumptions(done, trial, source),
    }
    deliver(
        {**terms, "portfolios": portfolios, **notes},
        print_tables,
        as_json=as_json,
        files=[
            (out, lambda _: records.bets_csv(done, whole)),
            (plot, lambda path: records.picture(curves, title, path)),
        ],
    )
