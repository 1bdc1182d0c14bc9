"""`trader research replay`, `timing` and `gates`: what the forecasts are worth against Kalshi's prices."""

from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import typer

from trader.cli import options
from trader.cli.options import Competition, First, Last, LayerName, Out, Plot
from wire.errors import BadInput

app = typer.Typer()

_STAKE = Decimal(100)


@app.command()
def replay(
    first: First,
    last: Last,
    family: Annotated[
        list[str] | None, typer.Option(help="Repeat it to trade several from one bankroll. Default: winner.")
    ] = None,
    portfolio: Annotated[str | None, typer.Option(help="Only this one.")] = None,
    quotes: Annotated[
        list[Path] | None, typer.Option(metavar="CSV", help="Replay these, and not the stored quotes.")
    ] = None,
    layer: LayerName = "confirmed",
    competition: Competition = None,
    out: Out = None,
    plot: Plot = None,
) -> None:
    """Trade past quotes on paper, under TRADER_PROTOCOL, from TRADER_BANKROLL or $100."""
    from strategy.forecast import Layer
    from strategy.rule.config import load_rule
    from trader.cli import records
    from trader.plugins.study import Trial
    from trader.research import replay as replaying
    from trader.research.past_markets import load_past_markets
    from trader.research.quotes import from_files
    from trader.research.record import summarise
    from trader.settings import load_settings

    family = family or ["winner"]
    settings, trial = load_settings(), Trial(first, last, Layer(layer))
    rule, bankroll = load_rule(settings.trader_protocol), settings.trader_bankroll or _STAKE
    if portfolio and portfolio not in rule.portfolios:
        raise BadInput(f"{portfolio!r} is not a portfolio. They are: {', '.join(rule.portfolios)}.")
    # A replay trades the families that it is asked for, promoted or not, so `unproven` would repeat `strict`.
    distinct = [name for name, config in rule.portfolios.items() if config.promoted is not False]
    names = [portfolio] if portfolio else distinct
    given = iter(from_files(quotes)[0]) if quotes else None  # An iterator lets go of its list at the end.
    with options.opened() as database:
        past = load_past_markets(database, family, trial, competition)
        seen = past.quotes(database) if given is None else given
        done = replaying.replay(past, seen, rule, names, bankroll)
    if not done.quotes:
        raise BadInput(
            f"There are no quotes for games from {first} to {last}. Run `trader data import quotes FILE`."
        )
    summaries = {name: summarise(positions, bankroll) for name, positions in done.settled.items()}
    curves = {name: records.curve(done.settled[name], summaries[name], trial) for name in summaries}
    title = f"Replay of {', '.join(family)}, {first} to {last}"
    records.print_records(title, "Portfolio", summaries)
    records.print_curves(curves)
    records.print_terms(done, trial)
    if out:
        options.save(out, records.bets_csv(done, summaries))
    if plot:
        from trader.research import plots

        options.save(plot, plots.equity(curves, title, plot))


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
    tried = try_thresholds(past, quotes, rule, fitted, _STAKE)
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
