"""`trader data`: fill the archive."""

from contextlib import closing
from datetime import date
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from trader.cli import options
from trader.plugins.registry import IMPORTS, SYNCS, load
from wire.errors import BadInput, FeedError

app = typer.Typer(help="Download, import or export history.", no_args_is_help=True)


@app.command()
def sync(
    first_year: Annotated[
        int | None, typer.Option("--from", metavar="YEAR", min=1871, max=2200, help="The first season.")
    ] = None,
    kalshi: Annotated[
        list[str] | None,
        typer.Option(metavar="FAMILY", help="Also its settled Kalshi markets and hourly prices. Repeatable."),
    ] = None,
) -> None:
    """Download the history of TRADER_SPORTS. Stop it at any time: the next run carries on."""
    from markets.kalshi.client import KalshiClient
    from trader.plugins.study import find_study
    from trader.research.candles import sync_series
    from trader.settings import load_settings
    from wire.clock import SystemClock
    from wire.http import Network

    settings, report = load_settings(), partial(typer.echo, err=True)
    listed = [series for family in kalshi or () for series in find_study(family).series]
    with options.opened(create=True) as database, closing(Network(SystemClock())) as network:
        failures, left_out = [], 0
        for sport in settings.trader_sports:
            try:
                left_out += load(SYNCS, sport)(settings, network, database, first_year, report)
            except FeedError as error:
                failures.append(str(error).rstrip("."))
        client = KalshiClient(network, settings.kalshi_url)
        for series in listed:
            sync_series(client, database, series, first_year, report)
    if failures:
        raise FeedError(f"{'. '.join(failures)}. All that could be read is stored.")
    typer.echo("The archive is up to date." + (f" Seasons left out: {left_out}." if left_out else ""))


@app.command("import")
def import_(
    kind: Annotated[str, typer.Argument(help=f"One of: {', '.join(IMPORTS)}.")],
    files: Annotated[list[Path], typer.Argument(help="CSV, plain or gzipped.")],
) -> None:
    """Read files into the archive: all of their rows, or none. Importing twice changes nothing."""
    if kind not in IMPORTS:
        raise BadInput(f"{kind!r} is not a kind of import. They are: {', '.join(IMPORTS)}.")
    with options.opened(create=True) as database, database.writing():
        stored = load(IMPORTS, kind)(database, files)
    typer.echo(stored)


@app.command()
def remove_games(
    first: Annotated[date, options.day_option("--from", "The first day.")],
    last: Annotated[date, options.day_option("--to", "The last day.")],
    club: Annotated[str | None, typer.Option(help="Only this club's games.")] = None,
) -> None:
    """Remove games that `data import games` stored. Those from Retrosheet and MLB stay."""
    from sports.baseball.clubs import club_named
    from trader.baseball.research.imported_games import IMPORTED, remove

    code = None if club is None else club_named(club)
    if club is not None and not code:
        raise BadInput(f"{club!r} is not an MLB club's code or name.")
    with options.opened() as database, database.writing():
        games = {
            key: game
            for key, game in IMPORTED.items(database, first).items()
            if first <= game.matchup.day <= last
            and (not code or code in (game.matchup.away.club, game.matchup.home.club))
        }
        remove(database, games)
    typer.echo(f"Removed {len(games):,} imported games.")


@app.command()
def export(
    folder: Annotated[
        Path, typer.Argument(file_okay=False, help="Where the two files go. It is made if need be.")
    ],
    form: Annotated[
        Literal["csv", "parquet"], typer.Option("--format", help="Parquet needs the almanac extra.")
    ] = "csv",
    first: Annotated[date | None, options.day_option("--from", "The first day of games.")] = None,
    last: Annotated[date | None, options.day_option("--to", "The last day of games.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace files of the same names.")] = False,
) -> None:
    """Write the archive's baseball games and plate appearances as tables."""
    from trader.baseball.research import game_export
    from wire.parquet import require_polars

    if form == "parquet":
        require_polars()
    games, appearances = folder / f"games.{form}", folder / f"plate_appearances.{form}"
    for path in (games, appearances):
        if path.exists() and not overwrite:
            raise BadInput(f"{path} exists. Choose another folder, or pass --overwrite.")
    with options.opened() as database:
        folder.mkdir(parents=True, exist_ok=True)
        typer.echo(game_export.export(database, games, appearances, first or date.min, last or date.max))
