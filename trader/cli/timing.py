"""`trader research timing`: when the market moves toward the model."""

import typer

from trader.cli import options, past_prices
from trader.cli.options import AsJson, First, Last
from trader.cli.output import deliver


def timing(first: First, last: Last, as_json: AsJson = False) -> None:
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
    tried = try_thresholds(past, quotes, rule, fitted, past_prices.STAKE)
    threshold = best_threshold(tried)

    def print_tables() -> None:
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
        records.print_records("The early portfolio under those weights, in-sample", "Threshold", tried)
        if threshold is None:
            typer.echo("Too few bets have a close to fit a threshold on.")
        else:
            weights = ", ".join(f"[{pull.hours[0]}, {pull.weight}]" for pull in fitted)
            typer.echo(f"# Fitted in-sample.\n[portfolios.{PORTFOLIO}]")
            typer.echo(f"min_edge = {threshold}\nweights = [{weights}]")

    figures = {
        "from": first,
        "to": last,
        "bands": [pull._asdict() | {"weight": pull.weight} for pull in fitted],
        "thresholds": {edge: records.figures(record) for edge, record in tried.items()},
        "min_edge": threshold,
    }
    deliver(figures, print_tables, as_json=as_json)
