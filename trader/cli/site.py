"""`trader serve`, `publish`, `record` and `parlays`."""

from pathlib import Path
from typing import Annotated

import typer

from trader.cli.options import AsJson, opened, opened_or_empty
from trader.cli.output import print_json


def serve() -> None:
    """Serve the public site alone, on TRADER_HOST and PORT. It needs no key."""
    from trader.settings import load_settings
    from trader.web import server
    from wire.clock import SystemClock

    settings, stopped = load_settings(), server.stop_signal()
    # Beside a cron, the site may start before the first tick has made the database.
    if not _database_exists():
        with opened_or_empty() as database, server.serving(settings, database, SystemClock()) as url:
            announce(url)
            while not (stopped.wait(1) or _database_exists()):
                pass
    if not stopped.is_set():
        with opened() as database:
            server.serve(settings, database, SystemClock(), announce, stopped)


def _database_exists() -> bool:
    from db.database import NoDatabase

    try:
        with opened():
            return True
    except NoDatabase:
        return False


def publish(
    folder: Annotated[Path, typer.Argument(metavar="DIR", file_okay=False, show_default=False)],
    replace: Annotated[
        bool, typer.Option("--replace", help="Even if DIR has the site of another ledger, or a longer one.")
    ] = False,
) -> None:
    """Write the site to DIR as static files, for any host. Other files there are left alone."""
    from trader.settings import load_settings
    from trader.web.publish import INDEX, publish
    from wire.clock import SystemClock

    with opened() as database:
        count = publish(load_settings(), database, SystemClock(), folder, replace=replace)
    typer.echo(f"Published {count:,} files. Open {folder / INDEX}")


def record(as_json: AsJson = False) -> None:
    """Show each portfolio's lifetime return and closing-line value, with 95% intervals."""
    from trader.cli.figures import print_performances
    from trader.reporting.history import SettledHistory
    from trader.reporting.performance import performances

    with opened() as database, database.reading():
        found = performances(SettledHistory(database).catch_up())
    print_json(found) if as_json else print_performances(found)


def parlays(as_json: AsJson = False) -> None:
    """Show what $1 on each same-day pair of settled strict bets would have returned. Places nothing."""
    from trader.cli.figures import print_parlays
    from trader.reporting.history import SettledHistory
    from trader.reporting.parlays import parlays

    with opened() as database, database.reading():
        found = parlays(SettledHistory(database).catch_up())
    print_json(found) if as_json else print_parlays(found)


def announce(url: str) -> None:
    typer.echo(f"Serving the site at {url} (Ctrl-C stops it)")
