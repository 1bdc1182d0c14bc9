"""`trader demo`."""

from contextlib import closing
from typing import Annotated

import typer

from trader.cli.site import announce


def demo(
    serve: Annotated[
        bool, typer.Option("--serve", help="Then serve its pages, on TRADER_HOST and PORT.")
    ] = False,
) -> None:
    """Trade two weeks of a generated season, offline, in a database of its own."""
    from rich.console import Console
    from rich.progress import track

    from db.database import Database
    from trader.cli.demo_views import print_orders, print_summary
    from trader.engine.tick_report import REPORT
    from trader.logs import configure_logs
    from trader.settings import Settings, load_settings
    from trader.simulator.demo import CLUBS, DATABASE, DAYS, FOLDER, new_database, play
    from trader.web import server
    from trader.web.publish import INDEX, publish
    from wire.clock import ManualClock, SystemClock

    listening = load_settings() if serve else None
    configure_logs("error")
    with new_database() as path:
        typer.echo(
            f"Trading {DAYS} generated days of {CLUBS} clubs, with the real model, clients and tick.\n"
            "Every game and price is simulated. The market is priced from hidden talents that the model\n"
            "cannot see, so the profit or loss below is no evidence about real trading.\n"
        )
        console = Console(stderr=True)
        quiet = not console.is_terminal
        days = track(play(path), "Playing", DAYS + 2, console=console, transient=True, disable=quiet)
        truth = {ticker: chance for day in days for ticker, chance in day.items()}
        with closing(Database(f"sqlite:///{path}")) as database:
            print_orders(database)
            print_summary(database, truth)
    typer.echo(f"Look further with: DATABASE_URL=sqlite:///{DATABASE.as_posix()} trader status")
    with closing(Database(f"sqlite:///{DATABASE}")) as database:
        # The pages are shown as of the last tick, so the clock stays there.
        report = REPORT.get(database)
        clock = ManualClock(report.at) if report else SystemClock()
        publish(Settings(), database, clock, FOLDER / "site", replace=True)
        typer.echo(f"The site's pages: {(FOLDER / 'site' / INDEX).resolve()}")
        if listening:
            settings = Settings(trader_host=listening.trader_host, port=listening.port)
            server.serve(settings, database, clock, announce, server.stop_signal())
