"""`trader almanac`: baseball's history, from Retrosheet."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from trader.cli.options import AsJson
from trader.cli.output import print_json
from wire.errors import BadInput

if TYPE_CHECKING:
    from almanac.store import Store

app = typer.Typer(help="Baseball since 1901, from Retrosheet. Needs the almanac extra.", no_args_is_help=True)


@app.callback()
def _installed() -> None:
    from almanac import require_extra

    require_extra()


@app.command()
def build(
    first: Annotated[
        int, typer.Option("--from", metavar="YEAR", min=1901, max=2200, help="The first season of plays.")
    ] = 1901,
    last: Annotated[
        int, typer.Option("--to", metavar="YEAR", min=1901, max=2200, help="The last.", show_default=False)
    ] = 2200,
    refresh: Annotated[
        bool, typer.Option("--refresh", help="Download again what is already stored.")
    ] = False,
) -> None:
    """Download every game log and all play-by-play. Stop it at any time: the next run carries on."""
    from almanac import CREDIT
    from almanac.build import build
    from almanac.edition import open_edition

    if first > last:
        raise BadInput("--from is later than --to.")
    with opened_store(refresh=refresh) as store:
        build(store, range(first, min(last, store.last_year) + 1))
    covered = open_edition(store.folder).coverage
    typer.echo(
        f"The almanac in {store.folder} has {covered.games:,} games, {covered.replays:,} of them with plays."
    )
    typer.echo(f"Regular seasons with plays: {covered.seasons or 'none'}.\n{CREDIT}")


@app.command()
def game(
    game_id: Annotated[
        str, typer.Argument(metavar="ID", help="Retrosheet's, such as NYN198610250.", show_default=False)
    ],
    as_json: AsJson = False,
) -> None:
    """Show a game play by play, with the home club's chance of winning after each."""
    from almanac.edition import open_edition
    from almanac.replay import replay

    edition = open_edition(_folder())
    if (found := edition.game(game_id.strip().upper())) is None:
        raise BadInput(
            f"The almanac has no game {game_id!r}. An id is the home club, the date, and 0 or the game's "
            "number in a doubleheader, as in NYN198610250."
        )
    told = replay(edition, found)
    if told.missing:
        raise BadInput(f"{found.title}, on {found.date}, cannot be replayed. {told.missing}")
    rows = (
        (
            f"{play.half} {play.inning}",
            play.outs,
            f"{play.away_runs}-{play.home_runs}",
            f"{play.p_home:.1%}",
            f"{play.leverage:.1f}",
            play.text,
        )
        for play in told.plays
    )
    headers = ("Inning", "Outs", "Score", f"{found.nickname('home')} win", "Leverage", "Play")
    _show(told, as_json, f"{found.title}, {found.date}", headers, rows, left=(0, 5))


@app.command()
def scorigami(as_json: AsJson = False) -> None:
    """List every final score of the regular season, with how often and when it has happened."""
    from almanac.edition import open_edition
    from almanac.history import scorigami

    scores = scorigami(open_edition(_folder()).regular)
    rows = ((f"{each.winner}-{each.loser}", f"{each.count:,}", each.first, each.latest) for each in scores)
    title = f"{len(scores)} final scores in {sum(each.count for each in scores):,} games"
    _show(scores, as_json, title, ("Score", "Games", "First", "Latest"), rows)


@app.command()
def calibration(as_json: AsJson = False) -> None:
    """Score the win probability on each built season, fitted on the others."""
    from almanac.calibration import calibrate
    from almanac.store import parts_folder

    found = calibrate(parts_folder(_folder()))
    rows = (
        (f"{each.start:.0%} up", f"{each.plays:,}", f"{each.forecast:.2%}", f"{each.happened:.2%}")
        for each in found.deciles
    )
    title = (
        f"Log loss {found.log_loss:.4f}, and {found.baseline_log_loss:.4f} for a normal curve: "
        f"lower in {found.seasons_better} of {len(found.seasons)} seasons"
    )
    _show(found, as_json, title, ("Home club's chance", "Plays", "Forecast", "Happened"), rows)


@app.command()
def ship(folder: Annotated[Path, typer.Argument(metavar="DIR", file_okay=False, show_default=False)]) -> None:
    """For maintainers: write the tables that ship, from the build. In a checkout, DIR is almanac/shipped."""
    from almanac.shipping import ship
    from almanac.store import parts_folder

    typer.echo(f"Wrote {ship(parts_folder(_folder()), folder) / 1e6:.2f} MB to {folder}.")


def _folder() -> Path:
    from trader.settings import load_settings

    return load_settings().almanac


def _show(
    value: object,
    as_json: bool,
    title: str,
    headers: Sequence[str],
    rows: Iterable[Sequence[object]],
    left: Collection[int] = (0,),
) -> None:
    from almanac import CREDIT
    from trader.cli.tables import print_table

    if as_json:
        print_json(value)
    else:
        print_table(title, headers, rows, left=left)
        typer.echo(CREDIT)


@contextmanager
def opened_store(*, refresh: bool = False) -> Iterator["Store"]:
    """It reports progress on stderr."""
    from almanac import require_extra

    require_extra()
    from almanac.store import Store
    from sports.baseball.retrosheet_zips import MAX_DOWNLOAD
    from trader.settings import load_settings
    from wire.clock import SystemClock
    from wire.http import Network, Service

    settings = load_settings()
    with closing(Network(SystemClock())) as network:
        publisher = Service(network, "Retrosheet", settings.retrosheet_base_url, max_bytes=MAX_DOWNLOAD)
        report = partial(typer.echo, err=True)
        yield Store(settings.almanac, publisher, network.clock.now().year, report, refresh)
