"""`trader research`: how good the forecasts are."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from trader.cli import options, replay
from trader.cli.options import Competition, Family, First, Last, LayerName, Out, Plot
from wire.errors import BadInput, Problem

app = typer.Typer(help="Score models and replay the trading rule.", no_args_is_help=True)
app.add_typer(replay.app)


@app.command()
def walk_forward(
    family: Family,
    first: First,
    last: Last,
    layer: LayerName = "confirmed",
    competition: Competition = None,
    against: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Keep only games that this rival covers. Repeatable."),
    ] = None,
    out: Out = None,
    plot: Plot = None,
) -> None:
    """Fit on the past, predict the future, slide; and score it beside baselines and the market."""
    from strategy.evaluation import scoring
    from strategy.forecast import Layer
    from trader.cli import scores
    from trader.plugins.study import Trial
    from trader.research import sheet
    from trader.research.evaluation import evaluate

    with options.opened() as database:
        found = evaluate(database, family, Trial(first, last, Layer(layer)), competition)
    if against:
        found = found.common_to(against)
    study, predictions = found.study, found.predictions
    if out:
        options.save(out, sheet.to_csv(study, predictions))
    title = f"{family}, {layer} layer, {first} to {last}"
    scores.print_scores(title, predictions, study.lines, count=not study.outcomes)
    if found.others:
        scores.print_comparisons(
            "Model", {name: scoring.compare(pairs) for name, pairs in found.others.items()}
        )
    deciles = scoring.deciles(predictions, study.lines)
    scores.print_calibration("Decile", dict(enumerate(deciles, 1)))
    if study.lines:
        scores.print_calibration(
            "Line", {f"over {line}": scoring.at_line(predictions, line) for line in study.lines}
        )
    if plot:
        from trader.research import plots

        options.save(plot, plots.calibration(deciles, f"{family}, {first} to {last}", plot))


@app.command()
def compare(
    family: Family,
    first: First,
    last: Last,
    forecasts: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="A candidate's forecasts, as `walk-forward --out` writes them."),
    ] = None,
    model: Annotated[
        Path | None,
        typer.Option(metavar="FILE", exists=True, help="A candidate's model file, or a folder of them."),
    ] = None,
    layer: LayerName = "confirmed",
    competition: Competition = None,
) -> None:
    """Accept or reject a candidate against the frozen model, on the same games."""
    from strategy.forecast import Layer
    from trader.cli import scores
    from trader.plugins.study import Trial
    from trader.research.candidates import judge_candidates

    if not (forecasts or model):
        raise BadInput("Name a candidate with --forecasts or --model.")
    with options.opened() as database:
        rulings = judge_candidates(
            database, family, Trial(first, last, Layer(layer)), competition, forecasts, model
        )
    for ruling in rulings:
        scores.print_comparisons("Candidate", {"the frozen model": ruling.comparison})
        typer.echo(ruling)


@app.command()
def look_ahead(
    family: Family,
    first: First,
    last: Last,
    games: Annotated[
        int, typer.Option(min=1, help="How many to try at random. Each takes a whole walk.")
    ] = 4,
    layer: LayerName = "confirmed",
    competition: Competition = None,
) -> None:
    """Check that a forecast stays the same when all from its game's start onward is changed or removed."""
    from strategy.forecast import Layer
    from trader.plugins.study import Trial, find_study
    from trader.research.lookahead import probe

    study, trial = find_study(family), Trial(first, last, Layer(layer))
    with options.opened() as database:
        history = study.history(database, last + timedelta(days=366), competition)
    leaks = 0
    for found in probe(study, history, trial, games):
        leaks += found.leaked
        outcome = f"LEAK: a chance moved by {found.shift:.2g}" if found.leaked else "same forecast"
        typer.echo(f"{' '.join(found.target.key).strip()} ({found.kind}): {outcome}")
    if leaks:
        raise Problem(f"{leaks} forecasts of {family} depend on what happened after their games began.")
    typer.echo("No look-ahead found.")
