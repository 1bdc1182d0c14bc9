"""`trader demo`."""

import typer


def demo() -> None:
    """Trade two weeks of a generated season, offline, in a database of its own."""
    from contextlib import closing

    from rich.console import Console
    from rich.progress import track

    from db.database import Database
    from trader.cli.demo_views import print_orders, print_summary
    from trader.demo import CLUBS, DATABASE, DAYS, new_database, play
    from trader.logs import configure_logs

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
