"""`trader research replay`, `timing` and `gates`: what the forecasts are worth against Kalshi's prices."""

from datetime import date
from typing import Annotated, Literal

import typer

from trader.cli import options, past_prices
from trader.cli.options import AsJson, Competition, First, Last, LayerName, Out, Plot
from trader.cli.past_prices import Depth, Families, Prices, QuoteFiles, Spread
from wire.errors import BadInput

app = typer.Typer()


@app.command()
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
    from trader.cli.output import deliver
    from trader.plugins.study import Trial
    from trader.research import record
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
    title = f"Replay of {', '.join(family)} on {source}, {first} to {last}"

    def print_tables() -> None:
        records.print_records(title, "Portfolio", whole)
        for name in filter(parts.get, names):
            records.print_records(f"{name}, by {by}", str(by).title(), parts[name])
        records.print_curves(curves)
        records.print_brakes(done.brakes)
        records.print_terms(done, trial, source)

    portfolios = [
        {
            "name": name,
            **records.figures(whole[name]),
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


@app.command()
def timing(first: First, last: Last) -> None:
    """Measure how far Kalshi moves toward the winner model, and fit the early portfolio on that."""
    from strategy.forecast import Layer
    from strategy.rule.config import load_rule
    from trader.cli import records, scores
    from trader.cli.tables import print_table
    from trader.plugins.study import Trial
    from trader.research.past_markets import load_past_markets
    from trader.research.timing import PORTFOLIO, best_threshold, pulls, try_thresholds

    rule = load_rule()
    with options.opened() as database:
        past = load_past_markets(database, ["winner"], Trial(first, last, Layer.EARLY), None)
        quotes = list(past.quotes(database))
    fitted = pulls(past, quotes, rule)
    print_table(
        f"Share of the model's disagreement that the market later moves to, {first} to {last}",
        ("Hours to start", "Games", "Share [95%]", "Weight"),
        [
            (
                "{}-{}".format(*p.hours),
                p.share.games if p.share else 0,
                scores.interval(p.share, "+.2f"),
                p.weight,
            )
            for p in fitted
        ],
    )
    tried = try_thresholds(past, quotes, rule, fitted, past_prices.STAKE)
    records.print_records("The early portfolio under those weights, in-sample", "Threshold", tried)
    if (threshold := best_threshold(tried)) is None:
        typer.echo("Too few bets have a close to fit a threshold on.")
    else:
        weights = ", ".join(f"[{pull.hours[0]}, {pull.weight}]" for pull in fitted)
        typer.echo(
            f"# Fitted in-sample.\n[portfolios.{PORTFOLIO}]\nmin_edge = {threshold}\nweights = [{weights}]"
        )


@app.command()
def gates(
    first: Annotated[
        date | None,
        typer.Option(
            "--from", parser=options.day, metavar="DATE", help="Of imported closes. Default: two years back."
        ),
    ] = None,
    last: Annotated[date | None, typer.Option("--to", parser=options.day, metavar="DATE")] = None,
    competition: Competition = None,
) -> None:
    """Which families may trade real money, and beside that the same test on imported closes."""
    from trader.cli.tables import print_table
    from trader.plugins.registry import family_names
    from trader.plugins.study import Trial
    from trader.research.promotion import forward, imported
    from trader.settings import load_settings
    from wire.clock import SystemClock

    settings, last = load_settings(), last or SystemClock().now().date()
    trial = Trial(first or date(last.year - 2, 1, 1), last)
    sports = ("football",) if competition else settings.trader_sports
    with options.opened() as database:
        print_table(
            "Our own forward record. Brier difference from the close; below zero is better",
            ("Family", "Games", "Test", "Real money"),
            forward(settings, database),
            left=(0, 2, 3),
        )
        print_table(
            f"Imported closes, {trial.first} to {last}. For information: these unlock nothing",
            ("Family", "Games", "The same test", "All games [95%]"),
            [imported(database, family, trial, competition) for family in family_names(sports)],
            left=(0, 2),
        )
