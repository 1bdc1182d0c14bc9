"""`trader research gates`: how each family stands in the promotion test."""

from datetime import date
from typing import Annotated

from trader.cli import options
from trader.cli.options import AsJson, Competition
from trader.cli.output import deliver


def gates(
    first: Annotated[
        date | None, options.day_option("--from", "Of imported closes. Default: two years back.")
    ] = None,
    last: Annotated[date | None, options.day_option("--to")] = None,
    competition: Competition = None,
    as_json: AsJson = False,
) -> None:
    """Which families may trade real money, and beside that the promotion test on imported closes."""
    from trader.cli.tables import print_table
    from trader.plugins.registry import family_names
    from trader.plugins.study import Trial
    from trader.research.promotion import forward, imported
    from trader.settings import load_settings
    from wire.clock import SystemClock

    settings, last = load_settings(), last or SystemClock().now().date()
    trial = Trial(first or date(last.year - 2, 1, 1), last)
    sports = ("football",) if competition else settings.trader_sports
    with options.opened() as database:
        ours = forward(settings, database)
        closes = [imported(database, family, trial, competition) for family in family_names(sports)]

    def print_tables() -> None:
        print_table(
            "Our own forward record. Brier difference from the close; below zero is better",
            ("Family", "Games", "Promotion test", "Real money"),
            [(row.family, row.games, row.test, row.real_money) for row in ours],
            left=(0, 2, 3),
        )
        print_table(
            f"Imported closes, {trial.first} to {last}. For information: these promote nothing",
            ("Family", "Games", "The same test", "All games [95%]"),
            [
                (row.family, row.games, row.test, f"{row.difference:+.5f}" if row.difference else "")
                for row in closes
            ],
            left=(0, 2),
        )

    deliver(
        {"forward": ours, "from": trial.first, "to": last, "imported": closes}, print_tables, as_json=as_json
    )
