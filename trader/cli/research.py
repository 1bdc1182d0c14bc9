"""`trader research`: how good the forecasts are."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer

from trader.cli import gates, options, replay, sweep, timing
from trader.cli.options import AsJson, Competition, Family, First, Last, LayerName, Out, Plot
from trader.cli.output import deliver
from wire.errors import BadInput, Problem

app = typer.Typer(help="Score models and replay the trading rule.", no_args_is_help=True)
app.command()(timing.timing)
app.command()(gates.gates)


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
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="GROUP", help="Where it is wrong: by park, month, club or starter. Repeatable."),
    ] = None,
    out: Out = None,
    plot: Plot = None,
    as_json: AsJson = False,
) -> None:
    """Fit on the past, predict the future, slide; and score it beside baselines and the market."""
    from strategy.forecast import Layer
    from trader.cli import scores
    from trader.plugins.study import Trial, find_study
    from trader.research import biases, sheet
    from trader.research.evaluation import evaluate
    from trader.research.scorecard import scorecard

    study = find_study(family)
    groupings = biases.offered(study, by or ())
    with options.opened() if study.needs_archive else options.opened_or_empty() as database:
        found = evaluate(database, family, Trial(first, last, Layer(layer)), competition)
    if against:
        found = found.common_to(against)
    card = scorecard(found, groupings)

    def chart(path: Path) -> bytes:
        from trader.research import plots

        return plots.calibration(card.deciles, f"{family}, {first} to {last}", path)

    deliver(
        {"family": family, "layer": layer, "from": first, "to": last, **card._asdict()},
        lambda: scores.print_scorecard(f"{family}, {layer} layer, {first} to {last}", card),
        as_json=as_json,
        files=[(out, lambda _: sheet.to_csv(found)), (plot, chart)],
    )


@app.command()
def compare(
    family: Family,
    first: First,
    last: Last,
    forecasts: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="A candidate's forecasts, by game_id, or by date, away and home."),
    ] = None,
    model: Annotated[
        Path | None,
        typer.Option(metavar="FILE|NAME", help="A model file, a folder of them, or your own model's name."),
    ] = None,
    layer: LayerName = "confirmed",
    competition: Competition = None,
    as_json: AsJson = False,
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
    candidates = [
        {
            "candidate": each.candidate,
            "accepted": each.accepted,
            "verdict": str(each),
            "missing": each.missing,
        }
        | each.comparison._asdict()
        for each in rulings
    ]
    deliver(
        {"family": family, "layer": layer, "from": first, "to": last, "candidates": candidates},
        lambda: scores.print_rulings(rulings),
        as_json=as_json,
    )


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
    as_json: AsJson = False,
) -> None:
    """Check that a forecast stays the same when all from its game's start onward is changed or removed."""
    from strategy.forecast import Layer
    from trader.plugins.study import Trial, find_study
    from trader.research.lookahead import probe

    study, trial = find_study(family), Trial(first, last, Layer(layer))
    with options.opened() if study.needs_archive else options.opened_or_empty() as database:
        history = study.history(database, last + timedelta(days=366), competition)
    probes, leaks = [], 0
    for found in probe(study, history, trial, games):
        game = " ".join(found.target.key).strip()
        probes.append({"game": game, "kind": found.kind, "shift": found.shift, "leaked": found.leaked})
        leaks += found.leaked
        outcome = f"LEAK: a chance moved by {found.shift:.2g}" if found.leaked else "same forecast"
        typer.echo(f"{game} ({found.kind}): {outcome}", err=as_json)
    if unchecked := ", ".join(sorted(study.own_files())):
        typer.echo(f"Not checked: the model also reads {unchecked}, which may hold the future.", err=as_json)
    deliver(
        {"family": family, "layer": layer, "from": first, "to": last, "leaks": leaks, "probes": probes},
        lambda: None if leaks else typer.echo("No look-ahead found."),
        as_json=as_json,
    )
    if leaks:
        raise Problem(f"{leaks} forecasts of {family} depend on what happened after their games began.")


app.command()(replay.replay)
app.command()(sweep.sweep)
