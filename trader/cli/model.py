"""`trader model`: start a model of your own, and fit and describe the frozen ones."""

from datetime import date
from pathlib import Path
from typing import Annotated

import typer

from trader.cli import options
from wire.errors import BadInput

app = typer.Typer(help="Start your own model, or fit and describe the frozen ones.", no_args_is_help=True)

Families = Annotated[str | None, typer.Argument(help="Without one, every family of TRADER_SPORTS.")]


@app.command()
def new(
    name: Annotated[str, typer.Argument(help="Of its family and its paper portfolio, such as mine.")],
    sport: Annotated[
        str, typer.Option(metavar="NAME", help="baseball, which is the default, or football (soccer).")
    ] = "",
    series: Annotated[
        str, typer.Option(metavar="TICKER", help="For any other sport, such as KXNFLGAME.")
    ] = "",
) -> None:
    """Write NAME.py, a model that runs as it is."""
    from trader.user_models.starter import starter_files

    files = starter_files(name, sport, series)
    for path in files:
        if path.exists():
            raise BadInput(f"{path} exists. Choose another name, or move it.")
    for path, text in files.items():
        options.save(path, text.encode())
        typer.echo(f"Wrote {path}")
    typer.echo(f"Set TRADER_PLUGINS={next(iter(files))}, and the next tick trades it on paper.")
    if sport:
        typer.echo(f"TRADER_SPORTS must include {sport.lower()}.")


@app.command()
def fit(
    family: Families = None,
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder to write to.")] = Path("models"),
    last: Annotated[date | None, options.day_option("--to", "Use no later game.")] = None,
    competition: options.Competition = None,
    nuts: Annotated[bool, typer.Option("--nuts", help="Sample with NUTS; needs the `nuts` extra.")] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace model files in the folder.")
    ] = False,
) -> None:
    """Fit on the archive and write model files. They trade once TRADER_MODELS names the folder."""
    from strategy.modelfile import freeze
    from trader.plugins.study import find_study
    from wire.clock import SystemClock

    def vacant(name: str) -> Path:
        path = out / f"{name}.json"
        if path.exists() and not overwrite:
            raise BadInput(f"{path} exists. Choose another --out folder, or pass --overwrite.")
        return path

    studies = {study.model_file: study for study in map(find_study, _chosen(family))}
    for name in studies:
        vacant(name)
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInput(f"The folder {out} cannot be made: {error.strerror}") from None
    files = {}
    with options.opened() as database:
        for name, study in studies.items():
            history = study.published(
                study.history(database, last or SystemClock().now().date(), competition)
            )
            fitted = study.sample(history) if nuts else study.fit(history)
            for each, model in (fitted if isinstance(fitted, dict) else {name: fitted}).items():
                files[vacant(each)] = freeze(model)
    for path, content in files.items():
        options.save(path, content)
        typer.echo(f"Wrote {path}")


@app.command()
def card(
    family: Families = None,
    models: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="Describe this folder's, not those that trade."),
    ] = None,
) -> None:
    """Coefficients, training span, held-out scores and limits."""
    from trader.research.cards import card_markdown, traded_card
    from trader.settings import load_settings

    write = card_markdown if models else traded_card
    folder = models or load_settings().models
    cards = dict.fromkeys(write(name, folder) for name in _chosen(family))
    typer.echo("\n\n".join(cards))


def _chosen(family: str | None) -> list[str]:
    from trader.plugins.registry import family_names
    from trader.settings import load_settings

    return [family] if family else family_names(load_settings().trader_sports)
