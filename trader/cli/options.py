"""Arguments and options that commands share."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from trader.plugins.registry import family_names
from wire.errors import BadInput

if TYPE_CHECKING:
    from db.database import Database


def _day(text: str) -> date:
    try:
        parsed = date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a date. Write it as 2025-04-30.") from None
    if not 1870 < parsed.year < 2200:
        raise typer.BadParameter(f"{text!r} is not in the age of league sport.")
    return parsed


def day_option(flag: str, help: str | None = None) -> Any:
    return typer.Option(flag, parser=_day, metavar="DATE", help=help)


def writable(path: Path | None) -> Path | None:
    """Checked before the work, so that none is lost."""
    if path and not path.parent.is_dir():
        raise typer.BadParameter(f"there is no folder {path.parent}.")
    return path


def _picture(path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in (".svg", ".png"):
        raise typer.BadParameter("the file's name must end in .svg or .png.")
    return writable(path)


AsJson = Annotated[bool, typer.Option("--json", help="Print JSON in place of tables.")]
Family = Annotated[
    str, typer.Argument(help=f"One of: {', '.join(family_names())}, or your own model.", show_default=False)
]
First = Annotated[date, day_option("--from", "The first day of games.")]
Last = Annotated[date, day_option("--to", "The last day of games.")]
LayerName = Annotated[
    Literal["confirmed", "early"], typer.Option(help="With the posted line-ups, or without.")
]
Competition = Annotated[str | None, typer.Option(metavar="CODE", help="For football, such as E0.")]
Out = Annotated[
    Path | None, typer.Option(metavar="CSV", dir_okay=False, callback=writable, help="Save rows here.")
]
CaptureFile = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE",
        dir_okay=False,
        callback=writable,
        help="Save the services' replies for a bug report, without keys, ids or balances.",
    ),
]
Plot = Annotated[
    Path | None,
    typer.Option(metavar="FILE", dir_okay=False, callback=_picture, help="Save a chart: .svg or .png."),
]


@contextmanager
def opened(*, create: bool = False) -> Iterator["Database"]:
    """A command that only reads must not make a database, or a mistyped path would pass for an empty one."""
    from db.database import Database
    from trader.settings import load_settings

    with closing(Database(load_settings().database, create=create)) as database:
        yield database


@contextmanager
def opened_or_empty() -> Iterator["Database"]:
    """For commands that have an answer before the first tick. The empty database is a temporary one."""
    from tempfile import TemporaryDirectory

    from db.database import Database, NoDatabase

    with ExitStack() as held:
        try:
            database = held.enter_context(opened())
        except NoDatabase as missing:
            typer.echo(str(missing), err=True)
            folder = held.enter_context(TemporaryDirectory())
            database = held.enter_context(closing(Database(f"sqlite:///{folder}/empty.db")))
        yield database


def save(path: Path, content: bytes) -> None:
    try:
        path.write_bytes(content)
    except OSError as error:
        raise BadInput(f"{path} cannot be written: {error.strerror}") from None
