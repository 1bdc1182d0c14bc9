"""`trader season`."""

from pathlib import Path
from typing import Annotated

import typer

from trader.cli.options import AsJson, opened
from trader.cli.output import print_json

_ODDS = ("division", "wild_card", "playoffs", "pennant", "title")


def season(
    year: Annotated[int | None, typer.Option(help="A past season is simulated from its opening day.")] = None,
    war: Annotated[
        Path | None, typer.Option(help="Take talent from a CSV with columns team and war.")
    ] = None,
    home_edge: Annotated[
        float | None, typer.Option(min=0, max=1, help="In log-odds. By default the fitted one, about 0.13.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Simulate the rest of a baseball season and its postseason 10,000 times."""
    from contextlib import closing

    from strategy.baseball.season.model import war_talents
    from strategy.baseball.season.simulation import RUNS, simulate
    from trader.baseball.projection import load_season, read_war
    from trader.cli.tables import print_table
    from trader.settings import load_settings
    from wire.clock import SystemClock
    from wire.http import Network

    settings, given = load_settings(), read_war(war) if war else {}
    with opened(create=True) as database, closing(Network(SystemClock())) as network:
        start = load_season(settings, network, database, year, rated=not given)
    if given:
        start = start._replace(talents=war_talents({club: row.war for club, row in given.items()}))
    if home_edge is not None:
        start = start._replace(home=home_edge)
    ranked = sorted(simulate(start).items(), key=lambda pair: -pair[1].mean_wins)
    rows = [
        {"team": given[club].team if given else club, "club": club}
        | {key: getattr(odds, key) for key in ("mean_wins", "least_wins", "most_wins", *_ODDS)}
        for club, odds in ranked
    ]
    if as_json:
        print_json(rows)
        return
    print_table(
        f"{start.year}, with {start.remaining.total():,} games to play, over {RUNS:,} seasons",
        ("Team", "Mean wins", "Least", "Most", *(key.replace("_", " ").capitalize() for key in _ODDS)),
        [
            (
                row["team"],
                f"{row['mean_wins']:.1f}",
                row["least_wins"],
                row["most_wins"],
                *(f"{row[key]:.1%}" for key in _ODDS),
            )
            for row in rows
        ],
    )
